#include "support/json.h"

#include <nlohmann/json.hpp>
#include <set>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

using Document = nlohmann::ordered_json;

Document ToDocument(const Json& json) {
  switch (json.kind()) {
    case Json::Kind::kBool:
      return json.integer() != 0;
    case Json::Kind::kUnsigned:
      return json.integer();
    case Json::Kind::kNegative:
      return static_cast<int64_t>(json.integer());
    case Json::Kind::kReal:
      return json.number();
    case Json::Kind::kText:
      return json.text();
    case Json::Kind::kList: {
      Document list = Document::array();
      for (const Json& item : json.items()) list.push_back(ToDocument(item));
      return list;
    }
    case Json::Kind::kObject: {
      Document object = Document::object();
      for (const auto& [key, value] : json.members()) object[key] = ToDocument(value);
      return object;
    }
    default:
      return nullptr;
  }
}

Json FromDocument(const Document& document) {
  if (document.is_boolean()) return document.get<bool>();
  if (document.is_number_unsigned()) return document.get<uint64_t>();
  if (document.is_number_integer()) return document.get<int64_t>();
  if (document.is_number_float()) return document.get<double>();
  if (document.is_string()) return document.get<std::string>();
  if (document.is_array()) {
    JsonList list;
    for (const Document& item : document) list.push_back(FromDocument(item));
    return list;
  }
  if (!document.is_object()) return {};
  JsonObject object;
  for (const auto& member : document.items()) {
    object.push_back({member.key(), FromDocument(member.value())});
  }
  return object;
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : kind_(Kind::kBool), integer_(value) {}
Json::Json(double value) : kind_(Kind::kReal), real_(value) {}
Json::Json(const char* text) : Json(std::string_view(text)) {}
Json::Json(std::string_view text) : kind_(Kind::kText), text_(text) {}
Json::Json(const std::string& text) : Json(std::string_view(text)) {}
Json::Json(JsonObject members) : kind_(Kind::kObject), members_(std::move(members)) {}
Json::Json(const Json&) = default;
Json::Json(Json&&) noexcept = default;
Json& Json::operator=(const Json&) = default;
Json& Json::operator=(Json&&) noexcept = default;
Json::~Json() = default;

Json Json::Parse(std::string_view text, std::string_view name) {
  std::vector<std::set<std::string>> keys;  // Of each object that is open.
  const auto watch = [&](int depth, Document::parse_event_t event, Document& value) {
    if (depth > kMaxDepth) Fail("{} nests deeper than the limit of {} levels.", name, kMaxDepth);
    if (event == Document::parse_event_t::object_start) keys.emplace_back();
    if (event == Document::parse_event_t::object_end) keys.pop_back();
    if (event == Document::parse_event_t::key &&
        !keys.back().insert(value.get<std::string>()).second) {
      Fail("{} has the key \"{}\" twice in one object. Remove one.", name,
           Printable(value.get<std::string>()));
    }
    return true;
  };
  try {
    return FromDocument(Document::parse(text.begin(), text.end(), watch));
  } catch (const Document::exception& error) {
    constexpr size_t kMostShown = 200;
    const std::string_view what = error.what();  // After an identifier in brackets.
    Fail("{} is not valid JSON: {}.", name,
         Printable(what.substr(what.find("] ") + 2, kMostShown)));
  }
}

std::string Json::Dump(int indent) const {
  return ToDocument(*this).dump(indent, ' ', false, Document::error_handler_t::replace) + "\n";
}

double Json::number() const {
  if (kind_ == Kind::kNegative) return static_cast<double>(static_cast<int64_t>(integer_));
  return kind_ == Kind::kUnsigned ? static_cast<double>(integer_) : real_;
}

const Json* Json::Find(std::string_view key) const {
  for (const JsonMember& member : members_) {
    if (member.key == key) return &member.value;
  }
  return nullptr;
}

void Json::Append(Json item) { items_.push_back(std::move(item)); }

JsonObject operator+(JsonObject first, const JsonObject& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace midge::host
