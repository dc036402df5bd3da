// Markup that cannot be made from text without escaping it.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace midge::host {

class Html {
 public:
  Html() = default;
  // NOLINTBEGIN(google-explicit-constructor): so that Markup takes values as they are.
  // Text, safe in an element and in a quoted attribute.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  Html(double number);
  template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
  Html(Integer number) : source_(std::to_string(number)) {}
  // NOLINTEND(google-explicit-constructor)

  // Only for the project's own text. Each "{}" takes the next piece.
  static Html Trusted(std::string_view source, std::initializer_list<Html> pieces = {});

  Html& operator+=(const Html& more);
  const std::string& source() const { return source_; }

 private:
  std::string source_;
};

// The pattern must be a literal, so nothing from a model can become markup.
template <size_t kLength, typename... Pieces>
Html Markup(const char (&pattern)[kLength], const Pieces&... pieces) {
  return Html::Trusted(pattern, {Html(pieces)...});
}

// A name from a model, cut if it is longer than anybody would read.
std::string Shortened(std::string_view name);

}  // namespace midge::host
