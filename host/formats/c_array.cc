#include "formats/c_array.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>

#include "formats/c_tokens.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Only the end of a statement matters, so the rest need not be held.
constexpr size_t kMostTokensKept = 64;
constexpr size_t kMostShown = 40;

// So that model_len, MODEL_LEN and modelLen are one name.
std::string Folded(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c != '_') folded += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return folded;
}

bool NamesAlignment(std::string_view text) {
  return Folded(text).find("align") != std::string::npos;
}

class Finder {
 public:
  explicit Finder(std::string_view source) : tokens_(source) { Advance(); }

  std::vector<CArray> Run() {
    if (token_.kind == CToken::kNumber) ReadElements(arrays_.emplace_back(), false);
    while (token_.kind != CToken::kEnd) Step();
    for (CArray& array : arrays_) {
      array.aligned |= array.name.empty();  // That is up to the file that includes it.
      for (const char* suffix : {"len", "length", "size", "bytes"}) {
        const auto constant = constants_.find(Folded(array.name) + suffix);
        // A name with two values stands in two branches of an #if.
        if (constant != constants_.end() && constant->second) {
          array.stated_sizes.push_back(*constant->second);
        }
      }
    }
    return std::move(arrays_);
  }

 private:
  void Advance() { token_ = tokens_.Next(); }

  void Step() {
    if (token_.kind == CToken::kDirective) {
      ReadDirective();
    } else if (token_.Is('{') || (token_.kind == CToken::kString && Follows('='))) {
      ReadInitializer();
      return;
    } else if (token_.Is(';') || token_.Is('}')) {
      EndStatement();
    } else {
      if (statement_.size() == kMostTokensKept) statement_.pop_front();
      statement_.push_back(token_);
    }
    Advance();
  }

  bool Follows(char mark) const { return !statement_.empty() && statement_.back().Is(mark); }

  void NoteConstant(const CToken& name, const CToken& number) {
    if (name.kind != CToken::kWord || !number.Value()) return;
    auto& value = constants_.emplace(Folded(name.text), number.Value()).first->second;
    if (value != number.Value()) value.reset();
  }

  void ReadDirective() {
    CTokens words(token_.text);
    const std::string_view directive = words.Next().text;
    const CToken name = words.Next();
    // IAR aligns by a pragma before the declaration.
    if (directive == "pragma" && NamesAlignment(name.text)) statement_.push_back(name);
    if (directive != "define") return;
    CToken value = words.Next();
    if (value.Is('(')) value = words.Next();
    const CToken after = words.Next();
    if (after.kind == CToken::kEnd || after.Is(')')) NoteConstant(name, value);
  }

  void EndStatement() {
    const size_t count = statement_.size();
    if (count >= 3 && statement_[count - 2].Is('=')) {
      NoteConstant(statement_[count - 3], statement_[count - 1]);
    }
    statement_.clear();
  }

  // The array that the statement so far declares: NAME[SIZE], or std::array<T, SIZE> NAME.
  std::optional<CArray> Declared() const {
    CArray array;
    for (size_t i = 0; i < statement_.size(); ++i) {
      const auto at = [&](size_t index) {
        return index < statement_.size() ? statement_[index] : CToken();
      };
      if (at(i).kind != CToken::kWord) continue;
      const bool bracketed = at(i + 1).Is('[') && !at(i + 2).Is('[');
      if (array.name.empty() && (bracketed || (at(i - 1).Is('>') && !at(i + 1).Is('(')))) {
        array.name = at(i).text;
        array.line = at(i).line;
        const std::optional<uint64_t> size = at(bracketed ? i + 2 : i - 2).Value();
        if (size && (!bracketed || at(i + 3).Is(']'))) array.stated_sizes.push_back(*size);
      } else if (NamesAlignment(at(i).text)) {
        array.aligned = (at(i + 1).Is('(') ? at(i + 2).Value() : std::nullopt).value_or(4) >= 4;
      }
    }
    return array.name.empty() ? std::nullopt : std::optional(array);
  }

  void ReadInitializer() {
    std::optional<CArray> array = Declared();
    statement_.clear();
    while (token_.Is('{')) Advance();
    if (!array) return;
    ReadElements(*array, true);
    if (!array->bytes.empty() || !array->fault.empty()) arrays_.push_back(std::move(*array));
  }

  void ReadElements(CArray& array, bool enclosed) {
    if (token_.kind == CToken::kString) {
      for (; token_.kind == CToken::kString; Advance()) array.bytes += token_.Unquoted();
      return;
    }
    while (!token_.Is('}') && (enclosed || token_.kind != CToken::kEnd)) {
      const std::optional<char> byte = ReadElement();
      if (!byte) return Refuse(array, "a number from -128 to 255");
      array.bytes += *byte;
      if (token_.Is(',')) {
        Advance();
      } else if (!token_.Is('}') && token_.kind != CToken::kEnd) {
        return Refuse(array, "a comma");
      }
    }
  }

  // Takes static_cast<uint8_t>(28) and std::byte{28} as well as the plain forms.
  std::optional<char> ReadElement() {
    if (token_.text != "static_cast" && token_.text != "std") return ReadByte();
    while (token_.kind == CToken::kWord || token_.Is(':') || token_.Is('<') || token_.Is('>'))
      Advance();
    if (!token_.Is('(') && !token_.Is('{')) return std::nullopt;
    const char closer = token_.Is('(') ? ')' : '}';
    Advance();
    const std::optional<char> byte = ReadByte();
    if (!byte || !token_.Is(closer)) return std::nullopt;
    Advance();
    return byte;
  }

  std::optional<char> ReadByte() {
    if (token_.Is('(')) {  // A cast.
      for (Advance(); token_.kind == CToken::kWord;) Advance();
      if (!token_.Is(')')) return std::nullopt;
      Advance();
    }
    const bool negative = token_.Is('-');
    if (negative) Advance();
    const std::optional<uint64_t> value = token_.Value();
    if (!value || *value > (negative ? -INT8_MIN : UINT8_MAX)) return std::nullopt;
    Advance();
    return static_cast<char>(negative ? -*value : *value);
  }

  void Refuse(CArray& array, std::string_view expected) const {
    array.fault =
        token_.kind == CToken::kEnd
            ? fmt::format("the file ends after {} of it", Counted(array.bytes.size(), "byte"))
            : fmt::format("line {} should have {}, but has \"{}{}\"", token_.line, expected,
                          token_.kind == CToken::kDirective ? "#" : "",
                          Printable(token_.text.substr(0, kMostShown)));
  }

  CTokens tokens_;
  CToken token_;
  std::deque<CToken> statement_;
  std::map<std::string, std::optional<uint64_t>> constants_;
  std::vector<CArray> arrays_;
};

}  // namespace

std::vector<CArray> FindCArrays(std::string_view source) { return Finder(source).Run(); }

}  // namespace midge::host
