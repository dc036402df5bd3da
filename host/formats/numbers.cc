#include "formats/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace midge::host {
namespace {

template <typename Number>
std::optional<Number> ParseAll(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// Such as "-12,345,678", for a comma.
bool IsGrouped(std::string_view whole, char separator) {
  if (whole.find_first_of("+-") == 0) whole.remove_prefix(1);
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  for (size_t i = 0; i < whole.size(); ++i) {
    const bool is_digit = whole[i] >= '0' && whole[i] <= '9';
    if ((whole.size() - i) % 4 == 0 ? whole[i] != separator : !is_digit) return false;
  }
  return true;
}

// False if the separator is there, but does not group the digits before `mark_at` in threes.
bool RemoveGrouping(std::string& text, char separator, size_t mark_at) {
  if (text.find(separator) == std::string::npos) return true;
  if (!IsGrouped(text.substr(0, mark_at), separator)) return false;
  if (text.find(separator, mark_at) != std::string::npos) return false;
  text.erase(std::remove(text.begin(), text.end(), separator), text.end());
  return true;
}

}  // namespace

std::optional<size_t> ParseCount(std::string_view text) { return ParseAll<size_t>(text); }

std::optional<double> ParseReal(std::string_view text) {
  if (StartsWith(text, "+") && !StartsWith(text, "+-")) text.remove_prefix(1);
  return ParseAll<double>(text);
}

LocalNumbers::LocalNumbers(std::string_view mark) {
  if (!mark.empty()) mark_ = mark == "comma" ? ',' : '.';
}

std::optional<double> LocalNumbers::Parse(std::string text, size_t line) {
  constexpr size_t kLongest = 400;  // More than the largest double takes in full.
  if (text.size() > kLongest) return std::nullopt;
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  if (StartsWith(text, kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  const auto remember = [&](std::string& first) {
    if (first.empty()) first = fmt::format("line {}: \"{}\"", line, Printable(text));
  };

  for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    for (size_t at; (at = text.find(space)) != std::string::npos;)
      text.replace(at, space.size(), " ");
  }
  // Of a point and a comma in one number, the second is its mark.
  const bool has_both = text.find('.') != std::string::npos && text.find(',') != std::string::npos;
  const char mark = mark_ != '\0' ? mark_ : has_both ? text[text.find_last_of(".,")] : '\0';
  if (!RemoveGrouping(text, ' ', std::min(text.find('.'), text.find(',')))) return std::nullopt;
  if (mark != '\0' && !RemoveGrouping(text, mark == ',' ? '.' : ',', text.find(mark))) {
    return std::nullopt;
  }

  if (const size_t comma = text.find(','); comma != std::string::npos) {
    remember(first_comma_);
    comma_is_certain_ |= has_both || !IsGrouped(text, ',');
    text[comma] = '.';
  } else if (text.find('.') != std::string::npos) {
    remember(first_point_);
  }
  return ParseReal(text);
}

std::string LocalNumbers::Doubt() const {
  if (mark_ != '\0' || first_comma_.empty()) return "";
  if (!first_point_.empty()) {
    return fmt::format("{} has a comma, but {} has a point.", first_comma_, first_point_);
  }
  return comma_is_certain_ ? "" : first_comma_ + " could be a fraction or a count of thousands.";
}

}  // namespace midge::host
