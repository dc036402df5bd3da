#include "runtime/text.h"

#include <float.h>

namespace midge {

Text::Text(char* buffer, size_t size) : buffer_(buffer), size_(size) {
  if (size != 0) buffer[0] = '\0';
}

Text& Text::operator<<(char letter) {
  if (++length_ < size_) {
    buffer_[length_ - 1] = letter;
    buffer_[length_] = '\0';
  }
  return *this;
}

Text& Text::operator<<(const char* words) {
  while (*words != '\0') *this << *words++;
  return *this;
}

Text& Text::operator<<(int32_t number) {
  auto magnitude = static_cast<uint32_t>(number);
  if (number < 0) {
    *this << '-';
    magnitude = 0 - magnitude;
  }
  uint32_t place = 1;
  while (magnitude / place >= 10) place *= 10;
  for (; place != 0; place /= 10) *this << static_cast<char>('0' + magnitude / place % 10);
  return *this;
}

Text& Text::operator<<(Hex number) {
  while (number.digits-- != 0) *this << "0123456789abcdef"[number.value >> number.digits * 4 & 15];
  return *this;
}

Text& Text::operator<<(float number) {
  if (number < 0) {
    *this << '-';
    number = -number;
  }
  if (!(number <= FLT_MAX)) return *this << (number > FLT_MAX ? "infinity" : "NaN");
  if (number <= 0) return *this << '0';
  int32_t exponent = 0;
  for (; number < 1; --exponent) number *= 10;
  for (; number >= 9.995F; ++exponent) number /= 10;
  const int32_t digits = static_cast<int32_t>(number * 200 + 1) / 2;
  *this << digits / 100 << '.' << digits / 10 % 10 << digits % 10;
  return exponent != 0 ? *this << 'e' << exponent : *this;
}

Text& Text::operator<<(Vector<char> name) {
  constexpr uint32_t kLongest = 96;
  *this << '"';
  for (uint32_t i = 0; i < name.size() && i < kLongest; ++i) {
    const auto byte = static_cast<uint8_t>(name[i]);
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') {
      *this << "\\x" << Hex{byte, 2};
    } else {
      *this << name[i];
    }
  }
  return *this << (name.size() > kLongest ? "...\"" : "\"");
}

Text& Text::operator<<(Shape shape) {
  if (shape.size() == 0) return *this << "[]";
  for (uint32_t axis = 0; axis < shape.size() && axis <= kMaxRank; ++axis) {
    if (axis != 0) *this << 'x';
    *this << shape[axis];
  }
  return shape.size() > kMaxRank + 1 ? *this << "x..." : *this;
}

}  // namespace midge
