#include "stack/names.h"

#include <fnmatch.h>

#include "support/text.h"

namespace midge::host::stack {
namespace {

void EraseAll(std::string& text, std::string_view piece) {
  for (size_t at = 0; (at = text.find(piece, at)) != std::string::npos;)
    text.erase(at, piece.size());
}

void EraseVersions(std::string& text) {
  for (size_t at = 0; (at = text.find("midge_", at)) != std::string::npos;) {
    at += std::string_view("midge").size();
    const size_t end = text.find_first_not_of("0123456789_", at);
    if (end != std::string::npos && text.compare(end, 2, "::") == 0) text.erase(at, end - at);
  }
}

}  // namespace

Name::Name(std::string_view printed) : full(printed.substr(0, printed.find(" [clone "))) {
  EraseAll(full, "(anonymous namespace)::");
  EraseAll(full, "{anonymous}::");
  EraseVersions(full);

  const std::string_view text = std::string_view(full).substr(0, full.find(" [with "));
  size_t depth = 0, opened = 0;
  std::string_view lambda;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (depth == 0 && EndsWith(bare, "operator")) {
      const size_t end = std::min(text.find('(', at + 1), text.size());
      bare += text.substr(at, end - at);
      at = end - 1;
      if (EndsWith(bare, "operator")) break;
    } else if (letter == '(' || letter == '<' || letter == '{') {
      if (depth++ == 0) opened = at;
    } else if (depth != 0) {
      if ((letter == ')' || letter == '>' || letter == '}') && --depth == 0) {
        if (letter == ')') parameters = text.substr(opened, at + 1 - opened);
        if (letter == '}') {
          bare += "lambda";
          lambda = text.substr(opened, at - opened);
        }
      }
    } else if (letter == '.') {
      break;  // A C function's clone.
    } else if (letter != ' ') {
      bare += letter;
    } else if (parameters.empty()) {
      bare.clear();  // That was the result's type.
    } else {
      at = std::min(text.find(':', at), text.size()) - 1;  // A qualifier, such as const.
    }
  }
  // For a lambda in a variable's initial value, the demangler garbles its function's parameters.
  const size_t first = lambda.find('('), last = lambda.rfind(')');
  if (EndsWith(bare, "lambda::_FUN") && first < last && last != std::string::npos) {
    parameters = lambda.substr(first, last + 1 - first);
  }
}

bool Name::Matches(const std::string& pattern) const {
  const bool has_parameters = pattern.find('(') != std::string::npos;
  return pattern == full || pattern == bare ||
         fnmatch(pattern.c_str(), (has_parameters ? bare + parameters : bare).c_str(), 0) == 0;
}

bool Name::IsMidges() const { return StartsWith(bare, "midge::"); }

}  // namespace midge::host::stack
