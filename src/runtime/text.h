// Writes text into a fixed buffer, without printf.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "model/types.h"

namespace midge {

struct Hex {
  uint32_t value;
  uint32_t digits = 8;
};

// What does not fit is counted and dropped; the buffer always ends in a zero.
class Text {
 public:
  Text(char* buffer, size_t size);

  Text& operator<<(char letter);
  Text& operator<<(const char* words);
  Text& operator<<(int32_t number);
  Text& operator<<(Hex number);
  // To three significant digits.
  Text& operator<<(float number);
  // Text from a model: quoted, shortened, and with no control characters.
  Text& operator<<(Vector<char> name);
  Text& operator<<(Shape shape);

  [[nodiscard]] size_t length() const { return length_; }

 private:
  char* buffer_;
  size_t size_;
  size_t length_ = 0;
};

}  // namespace midge
