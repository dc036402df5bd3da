#include "report/html.h"

#include <fmt/core.h>

#include "support/text.h"

namespace midge::host {

Html::Html(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  for (const char character : Printable(text)) {
    if (kSpecial.find(character) == std::string_view::npos) {
      source_ += character;
    } else {
      source_ += fmt::format("&#{};", int{character});
    }
  }
}

Html::Html(double number) : source_(fmt::format("{:.7g}", number)) {}

Html Html::Trusted(std::string_view source, std::initializer_list<Html> pieces) {
  Html html;
  for (const Html& piece : pieces) {
    const size_t gap = source.find("{}");
    html.source_.append(source.substr(0, gap)).append(piece.source_);
    source = source.substr(gap).substr(2);
  }
  html.source_ += source;
  return html;
}

Html& Html::operator+=(const Html& more) {
  source_ += more.source_;
  return *this;
}

std::string Shortened(std::string_view name) { return Shortened(name, 160); }

}  // namespace midge::host
