// Bounds-checked access to the numbers in a FlexBuffer map, the form of custom operators' options.
// As with Reader, a bad read gives the absent value and marks the map as damaged, so callers check
// once, after many reads.
#pragma once

#include <stdint.h>

namespace midge {

class FlexMap {
 public:
  // A longer map counts as damaged, which bounds the time of a look-up.
  static constexpr uint32_t kMaxEntries = 256;

  // The bytes may have any alignment. No bytes at all are an empty map.
  FlexMap(const uint8_t* data, uint32_t size);

  // A key whose value is null counts as missing.
  bool Has(const char* key);

  // Each takes any integer, float or bool; a value of another kind is damage. Int saturates, and
  // rounds a float towards zero.
  int32_t Int(const char* key, int32_t absent = 0);
  float Float(const char* key, float absent = 0);
  bool Flag(const char* key, bool absent = false) { return Int(key, absent ? 1 : 0) != 0; }

  [[nodiscard]] bool damaged() const { return damaged_; }

 private:
  struct Number;

  uint64_t Unsigned(uint32_t position, uint32_t width);
  uint32_t Small(uint32_t position, uint32_t width);
  uint32_t Follow(uint32_t position, uint32_t width);
  uint32_t IndexOf(const char* key);
  bool Read(const char* key, Number& number);

  const uint8_t* data_;
  uint32_t size_;
  uint32_t values_ = 0;
  uint32_t keys_ = 0;
  uint16_t count_ = 0;
  uint8_t value_width_ = 0;
  uint8_t key_width_ = 0;
  bool damaged_ = false;
};

}  // namespace midge
