#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

// The non-empty pieces between any of the separator characters.
std::vector<std::string> Split(std::string_view text, std::string_view separators);
std::string Join(const std::vector<std::string>& pieces, std::string_view separator);
bool StartsWith(std::string_view text, std::string_view prefix);
bool EndsWith(std::string_view text, std::string_view suffix);

// Escapes control characters and stray bytes, so that text from a file cannot steer a terminal.
std::string Printable(std::string_view text);

// The same for a message, whose line ends and tabs stay.
std::string PrintableLines(std::string_view text);

// At most `most` bytes of it, not ending inside a character, and then "..." if there was more.
std::string Shortened(std::string_view text, size_t most);

// 1234567 as "1,234,567".
std::string Grouped(uint64_t number);

// "1 input", "2 inputs".
std::string Counted(uint64_t count, std::string_view noun);

}  // namespace midge::host
