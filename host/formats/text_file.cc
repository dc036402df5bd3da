#include "formats/text_file.h"

#include <iconv.h>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kMaxTextBytes = size_t{256} << 20;

std::string FromUtf16(std::string file, std::string_view name) {
  std::string text(file.size() * 2, '\0');
  char *from = file.data(), *to = text.data();
  size_t unread = file.size(), room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) Fail("{} is damaged UTF-16 text. Save it as UTF-8.", name);
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string DecodeText(std::string file, std::string_view name) {
  if (file.size() > kMaxTextBytes) {
    Fail("{} is larger than the limit of {} bytes for text. Split it.", name,
         Grouped(kMaxTextBytes));
  }
  if (StartsWith(file, "\xFF\xFE") || StartsWith(file, "\xFE\xFF")) {
    file = FromUtf16(std::move(file), name);
  }
  if (file.find('\0') != std::string::npos) {
    Fail("{} is not plain text. Save it as text, in UTF-8.", name);
  }
  std::string text;
  text.reserve(file.size());
  for (size_t i = StartsWith(file, "\xEF\xBB\xBF") ? 3 : 0; i < file.size(); ++i) {
    if (file[i] == '\r' && file[i + 1] == '\n') continue;
    text += file[i] == '\r' ? '\n' : file[i];
  }
  return text;
}

std::string_view Trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0"}) {
      if (StartsWith(text, space)) text.remove_prefix(space.size());
      if (EndsWith(text, space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace midge::host
