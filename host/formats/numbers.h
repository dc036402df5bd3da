// Numbers as people and spreadsheets write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace midge::host {

// Each takes the whole text or nothing, whatever the locale.
std::optional<size_t> ParseCount(std::string_view text);
std::optional<double> ParseReal(std::string_view text);

// Reads the numbers of one file, whose decimal mark may be a point or a comma.
class LocalNumbers {
 public:
  // `mark` is "point" or "comma", and then the other may group thousands; or it is empty.
  explicit LocalNumbers(std::string_view mark);

  std::optional<double> Parse(std::string text, size_t line);

  // Why the numbers so far do not settle the mark, starting with the line; empty if they do.
  std::string Doubt() const;
  bool saw_decimal_comma() const { return !first_comma_.empty(); }

 private:
  char mark_ = '\0';
  // Each is a place and a value, such as: line 3: "1,5"
  std::string first_point_;
  std::string first_comma_;
  bool comma_is_certain_ = false;
};

}  // namespace midge::host
