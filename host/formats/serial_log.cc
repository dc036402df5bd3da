#include "formats/serial_log.h"

#include <algorithm>

namespace midge::host {

std::string PlainLog(std::string_view capture) {
  std::string text(capture);
  text.erase(std::remove(text.begin(), text.end(), '\0'), text.end());

  // ECMA-48's "select graphic rendition": ESC [, parameters, and m.
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\x1b' && text[at + 1] == '[') {
      const size_t end = text.find_first_not_of("0123456789;:", at + 2);
      // A stray ESC [ must not take the first letter of a "midge-" tag.
      if (end != std::string::npos && text[end] == 'm' && text.compare(end, 6, "midge-") != 0) {
        at = end;
        continue;
      }
    }
    text[kept++] = text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace midge::host
