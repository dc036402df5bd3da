// Bounds-checked, zero-copy access to a FlatBuffer. A read that would leave the file gives an
// absent value and marks the reader as damaged, so callers check once, after many reads.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

namespace midge {

inline constexpr uint32_t kEmptyVector[2] = {};

// A checked array in the file, or anywhere else that a 32-bit length precedes the elements.
template <typename T>
class Vector {
 public:
  static_assert(alignof(T) <= 4, "the format aligns vectors to 4 bytes only");

  constexpr Vector() = default;
  explicit constexpr Vector(const uint32_t* length) : length_(length) {}

  [[nodiscard]] uint32_t size() const { return *length_; }
  [[nodiscard]] const T* begin() const { return reinterpret_cast<const T*>(length_ + 1); }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  const T& operator[](uint32_t index) const { return begin()[index]; }
  [[nodiscard]] const uint32_t* raw() const { return length_; }

 private:
  const uint32_t* length_ = kEmptyVector;
};

// A 64-bit integer as the file may align it.
struct SplitInt64 {
  uint32_t low;
  int32_t high;
};

// The position of a table whose header has been checked.
enum class Table : uint32_t { kAbsent = 0 };

// An element of a vector of tables.
enum class TableOffset : uint32_t {};
using Tables = Vector<TableOffset>;

struct Bytes {
  const uint8_t* data;
  uint32_t size;
};

// These read what Reader::Field found.
template <typename T>
MIDGE_INLINE T ValueAt(const void* field) {
  static_assert(alignof(T) <= 4, "read 64-bit fields as SplitInt64");
  static_assert(sizeof(T) <= sizeof kEmptyVector);
  return *static_cast<const T*>(field);
}
template <typename T>
MIDGE_INLINE T ValueAt(const void* field, T absent) {
  return field != kEmptyVector ? ValueAt<T>(field) : absent;
}

class Reader {
 public:
  // `data` is aligned to 4 bytes.
  Reader(const uint8_t* data, uint32_t size) : data_(data), size_(size) {}

  Table Root();
  Table Child(Table table, uint32_t field);
  Table At(Tables tables, uint32_t index);

  // Where a field of that many bytes lies. An absent one lies in kEmptyVector, so it reads as zero.
  const void* Field(Table table, uint32_t field, uint32_t bytes);

  template <typename T>
  MIDGE_INLINE T Scalar(Table table, uint32_t field) {
    return ValueAt<T>(Field(table, field, sizeof(T)));
  }
  template <typename T>
  MIDGE_INLINE T Scalar(Table table, uint32_t field, T absent) {
    return ValueAt<T>(Field(table, field, sizeof(T)), absent);
  }
  MIDGE_INLINE bool Flag(Table table, uint32_t field) { return Scalar<uint8_t>(table, field) != 0; }
  bool Flag(Table table, uint32_t field, bool absent) {
    return Scalar<uint8_t>(table, field, absent ? 1 : 0) != 0;
  }

  // A string is an Array<char>; nothing says that it ends in a zero.
  template <typename T>
  MIDGE_INLINE Vector<T> Array(Table table, uint32_t field) {
    return Vector<T>(RawArray(table, field, sizeof(T)));
  }

  MIDGE_INLINE bool Has(Table table, uint32_t field) {
    return Field(table, field, 1) != kEmptyVector;
  }

  // Whether the range lies in the file; if not, the reader is damaged.
  bool Contains(uint32_t position, uint32_t bytes);

  [[nodiscard]] const uint8_t* data() const { return data_; }
  [[nodiscard]] uint32_t size() const { return size_; }
  [[nodiscard]] uint32_t PositionOf(const void* pointer) const {
    return static_cast<uint32_t>(static_cast<const uint8_t*>(pointer) - data_);
  }

  [[nodiscard]] bool damaged() const { return damage_ != 0; }
  // Where the first bad read would have ended: past the file's end, or else it was misaligned.
  [[nodiscard]] uint32_t damage() const { return damage_; }

 private:
  uint32_t InlineField(Table table, uint32_t field, uint32_t bytes);
  const uint32_t* RawArray(Table table, uint32_t field, uint32_t element_bytes);
  Table Follow(uint32_t position);
  [[nodiscard]] bool HoldsWord(uint32_t position) const;
  // Returns 0, the position of nothing.
  uint32_t Damage(uint32_t position, uint32_t bytes);
  [[nodiscard]] uint32_t Word(uint32_t position) const {
    return *reinterpret_cast<const uint32_t*>(data_ + position);
  }

  const uint8_t* data_;
  uint32_t size_;
  uint32_t damage_ = 0;
};

bool Equals(Vector<char> text, const char* literal);
bool Equals(Vector<char> a, Vector<char> b);

}  // namespace midge
