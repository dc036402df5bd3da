#include "formats/c_tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

size_t WordLength(std::string_view text, bool is_number) {
  size_t length = 1;
  while (length < text.size() && (IsWordCharacter(text[length]) ||
                                  (is_number && (text[length] == '\'' || text[length] == '.')))) {
    ++length;
  }
  return length;
}

// One that is not closed ends with its line.
size_t QuotedLength(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != text[0] && text[length] != '\n') {
    length += text[length] == '\\' ? 2 : 1;
  }
  return length + 1;
}

// A backslash joins the next line to it.
size_t LineLength(std::string_view text) {
  size_t end = text.find('\n');
  while (end != kNowhere && end > 0 && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return end;
}

// Takes what follows a backslash.
char TakeEscape(std::string_view& text) {
  constexpr std::string_view kLetters = "abfnrtv", kMeanings = "\a\b\f\n\r\t\v";
  const bool hex = text[0] == 'x';
  const std::string_view digits = hex ? text.substr(1) : text.substr(0, 3);
  unsigned value = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), value, hex ? 16 : 8).ptr;
  if (end == digits.begin()) {
    const size_t letter = kLetters.find(text[0]);
    value = static_cast<unsigned char>(letter != kNowhere ? kMeanings[letter] : text[0]);
    end = text.begin() + 1;
  }
  text.remove_prefix(static_cast<size_t>(end - text.begin()));
  return static_cast<char>(value);
}

}  // namespace

std::optional<uint64_t> CToken::Value() const {
  if (kind == kCharacter && Unquoted().size() == 1) return static_cast<uint8_t>(Unquoted()[0]);
  if (kind != kNumber) return std::nullopt;
  std::string digits(text.substr(0, text.find_last_not_of("uUlL") + 1));
  digits.erase(std::remove(digits.begin(), digits.end(), '\''), digits.end());
  const int prefix = digits[0] == '0' ? std::tolower(digits[1]) : '1';
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : digits[0] == '0' ? 8 : 10;
  const char* end = digits.data() + digits.size();
  uint64_t value = 0;
  const auto result =
      std::from_chars(digits.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
  return result.ptr == end && result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

std::string CToken::Unquoted() const {
  std::string bytes;
  for (std::string_view rest = text.substr(1, text.size() - 2); !rest.empty();) {
    const char first = rest[0];
    rest.remove_prefix(1);
    if (first != '\\' || rest.empty()) {
      bytes += first;
    } else if (rest[0] == '\n') {
      rest.remove_prefix(1);
    } else {
      bytes += TakeEscape(rest);
    }
  }
  return bytes;
}

CToken CTokens::Next() {
  for (;;) {
    const CToken token = NextInAnyBranch();
    if (token.kind != CToken::kDirective) return token;
    CTokens words(token.text);
    if (words.NextInAnyBranch().text != "if" || words.NextInAnyBranch().text != "0" ||
        words.NextInAnyBranch().kind != CToken::kEnd) {
      return token;
    }
    SkipDeadBranch();
  }
}

void CTokens::SkipDeadBranch() {
  for (size_t depth = 1; depth > 0;) {
    const CToken token = NextInAnyBranch();
    if (token.kind == CToken::kEnd) return;
    if (token.kind != CToken::kDirective) continue;
    const std::string_view word = CTokens(token.text).NextInAnyBranch().text;
    if (StartsWith(word, "if")) ++depth;
    if (word == "endif" || (depth == 1 && (word == "else" || StartsWith(word, "elif")))) --depth;
  }
}

CToken CTokens::NextInAnyBranch() {
  SkipBlanks();
  const size_t line = line_;
  if (rest_.empty()) return {CToken::kEnd, {}, line};
  const char first = rest_[0];
  if (first == '#') return {CToken::kDirective, Take(DirectiveLength()).substr(1), line};
  if (first == '"' || first == '\'') {
    return {first == '"' ? CToken::kString : CToken::kCharacter, Take(QuotedLength(rest_)), line};
  }
  if (!IsWordCharacter(first)) return {CToken::kPunctuation, Take(1), line};
  return {IsDigit(first) ? CToken::kNumber : CToken::kWord, Take(WordLength(rest_, IsDigit(first))),
          line};
}

// A comment that begins on the line may go on past it.
size_t CTokens::DirectiveLength() const {
  const std::string_view line = rest_.substr(0, LineLength(rest_));
  for (size_t at = 1; at < line.size();) {
    const std::string_view from = line.substr(at);
    if (StartsWith(from, "/*") || StartsWith(from, "//")) return at;
    at += from[0] == '"' ? QuotedLength(from) : 1;
  }
  return line.size();
}

void CTokens::SkipBlanks() {
  while (!rest_.empty()) {
    if (std::isspace(static_cast<unsigned char>(rest_[0])) || StartsWith(rest_, "\\\n")) {
      Take(1);
    } else if (StartsWith(rest_, "//")) {
      Take(LineLength(rest_));
    } else if (StartsWith(rest_, "/*")) {
      Take(std::min(rest_.find("*/", 2), rest_.size()) + 2);
    } else {
      return;
    }
  }
}

std::string_view CTokens::Take(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  line_ += static_cast<size_t>(std::count(taken.begin(), taken.end(), '\n'));
  return taken;
}

}  // namespace midge::host
