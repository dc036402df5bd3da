// JSON values behind a header that is quick to compile. json.cc has nlohmann read and write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace midge::host {

struct JsonMember;
// Keeps its order, as in JsonObject{{"name", name}, {"bytes", 16}}.
using JsonObject = std::vector<JsonMember>;

class Json {
 public:
  enum class Kind { kNull, kBool, kUnsigned, kNegative, kReal, kText, kList, kObject };

  // NOLINTBEGIN(google-explicit-constructor): so that values can be written as they are.
  Json();
  Json(bool value);
  Json(double value);
  Json(const char* text);
  Json(std::string_view text);
  Json(const std::string& text);
  Json(JsonObject members);

  template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
  Json(Integer value) : Json() {
    kind_ = Kind::kUnsigned;
    if constexpr (std::is_signed_v<Integer>) {
      if (value < 0) kind_ = Kind::kNegative;
    }
    integer_ = static_cast<uint64_t>(+value);
  }
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <typename T>
  Json(const std::vector<T>& items) : Json() {
    kind_ = Kind::kList;
    for (const T& item : items) Append(item);
  }
  // NOLINTEND(google-explicit-constructor)

  Json(const Json&);
  Json(Json&&) noexcept;
  Json& operator=(const Json&);
  Json& operator=(Json&&) noexcept;
  ~Json();

  // Fails, naming `name`, on bad syntax, a repeated key, or nesting deeper than kMaxDepth.
  static Json Parse(std::string_view text, std::string_view name);
  static constexpr int kMaxDepth = 64;

  // Ends with a newline. Bytes that are not UTF-8 become U+FFFD. A negative indent gives one line.
  std::string Dump(int indent = 2) const;

  Kind kind() const { return kind_; }
  uint64_t integer() const { return integer_; }  // Of a bool too; two's complement if negative.
  double number() const;                         // Of any of the three kinds.
  const std::string& text() const { return text_; }
  const std::vector<Json>& items() const { return items_; }
  const JsonObject& members() const { return members_; }
  // Null if this is no object, or lacks the key.
  const Json* Find(std::string_view key) const;

 private:
  void Append(Json item);

  Kind kind_ = Kind::kNull;
  uint64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::vector<Json> items_;
  JsonObject members_;
};

struct JsonMember {
  std::string key;
  Json value;
};

using JsonList = std::vector<Json>;

// The members of both, in order.
JsonObject operator+(JsonObject first, const JsonObject& second);

}  // namespace midge::host
