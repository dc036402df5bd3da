#include "model/flex_map.h"

#include <string.h>

namespace midge {
namespace {

// A type byte holds one of these, above two bits that give the width of what an offset leads to.
enum FlexType : uint8_t {
  kNull,
  kInt,
  kUint,
  kFloat,
  kIndirectInt = 6,
  kIndirectFloat = 8,
  kMap,
  kBool = 26,
};

constexpr uint32_t TypeOf(uint32_t packed) { return packed >> 2; }
constexpr uint32_t WidthOf(uint32_t packed) { return 1U << (packed & 3); }
constexpr bool IsWidth(uint32_t bytes) { return bytes - 1 < 8 && (bytes & (bytes - 1)) == 0; }

}  // namespace

struct FlexMap::Number {
  bool is_real;
  int32_t integer;
  float real;
};

uint64_t FlexMap::Unsigned(uint32_t position, uint32_t width) {
  uint64_t value = 0;
  if (position >= size_ || width > size_ - position) {
    damaged_ = true;
    return 0;
  }
  while (width != 0) value = value << 8 | data_[position + --width];
  return value;
}

// An offset or a count, neither of which can exceed the buffer's size.
uint32_t FlexMap::Small(uint32_t position, uint32_t width) {
  const uint64_t value = Unsigned(position, width);
  if (value > size_) damaged_ = true;
  return static_cast<uint32_t>(value);
}

// Offsets count backwards. One that passes the start wraps to a position that no read accepts.
uint32_t FlexMap::Follow(uint32_t position, uint32_t width) {
  const uint32_t offset = Small(position, width);
  if (offset > position) damaged_ = true;
  return position - offset;
}

FlexMap::FlexMap(const uint8_t* data, uint32_t size) : data_(data), size_(size) {
  if (size == 0) return;
  // The buffer ends with the root's offset, its type and the offset's width.
  const uint32_t root_width = data[size - 1];
  const auto root = static_cast<uint32_t>(Unsigned(size - 2, 1));
  const uint32_t width = WidthOf(root);
  values_ = Follow(size - 2 - root_width, root_width);
  // The values are preceded by the keys' offset, the keys' width and the count.
  keys_ = Follow(values_ - 3 * width, width);
  const uint32_t key_width = Small(values_ - 2 * width, width);
  const uint32_t count = Small(values_ - width, width);
  if (TypeOf(root) != kMap || !IsWidth(root_width) || !IsWidth(key_width) || count > kMaxEntries) {
    damaged_ = true;
  }
  if (damaged_) return;
  count_ = static_cast<uint16_t>(count);
  value_width_ = static_cast<uint8_t>(width);
  key_width_ = static_cast<uint8_t>(key_width);
}

// Gives the count if the key is missing.
uint32_t FlexMap::IndexOf(const char* key) {
  uint32_t index = 0;
  for (; index < count_; ++index) {
    uint32_t position = Follow(keys_ + index * key_width_, key_width_);
    for (const char* letter = key; Unsigned(position++, 1) == static_cast<uint8_t>(*letter);) {
      if (*letter++ == '\0') return index;
    }
  }
  return index;
}

bool FlexMap::Has(const char* key) {
  const uint32_t index = IndexOf(key);
  if (index == count_) return false;
  const auto packed = static_cast<uint32_t>(Unsigned(values_ + count_ * value_width_ + index, 1));
  return TypeOf(packed) != kNull;
}

bool FlexMap::Read(const char* key, Number& number) {
  const uint32_t index = IndexOf(key);
  if (index == count_) return false;
  const auto packed = static_cast<uint32_t>(Unsigned(values_ + count_ * value_width_ + index, 1));
  uint32_t type = TypeOf(packed);
  if (type == kNull) return false;
  uint32_t position = values_ + index * value_width_;
  uint32_t width = value_width_;
  if (type >= kIndirectInt && type <= kIndirectFloat) {
    position = Follow(position, width);
    width = WidthOf(packed);
    type -= kIndirectInt - kInt;
  }
  const uint64_t bits = Unsigned(position, width);
  const auto low = static_cast<uint32_t>(bits);

  number.is_real = type == kFloat;
  if (type == kFloat && width == sizeof(float)) {
    memcpy(&number.real, &low, sizeof low);
  } else if (type == kFloat && width == sizeof(double)) {
    double real = 0;
    memcpy(&real, &bits, sizeof bits);
    number.real = static_cast<float>(real);
  } else if (type == kInt && width < 8) {
    const uint32_t unused = 32 - 8 * width;
    number.integer = static_cast<int32_t>(low << unused) >> unused;
  } else if (type == kInt && bits >> 63 != 0) {
    number.integer = static_cast<int64_t>(bits) < INT32_MIN ? INT32_MIN : static_cast<int32_t>(low);
  } else if (type == kInt || type == kUint || type == kBool) {
    number.integer = bits > INT32_MAX ? INT32_MAX : static_cast<int32_t>(low);
  } else {
    damaged_ = true;
  }
  return !damaged_;
}

int32_t FlexMap::Int(const char* key, int32_t absent) {
  Number number;
  if (!Read(key, number)) return absent;
  if (!number.is_real) return number.integer;
  if (number.real >= 2147483648.0F) return INT32_MAX;
  return number.real > -2147483648.0F ? static_cast<int32_t>(number.real) : INT32_MIN;
}

float FlexMap::Float(const char* key, float absent) {
  Number number;
  if (!Read(key, number)) return absent;
  return number.is_real ? number.real : static_cast<float>(number.integer);
}

}  // namespace midge
