// Element types and shapes.
#pragma once

#include <stdint.h>

#include "model/reader.h"

namespace midge {

enum class Type : uint8_t {
  kFloat32,
  kFloat16,
  kInt32,
  kUint8,
  kInt64,
  kString,
  kBool,
  kInt16,
  kComplex64,
  kInt8,
  kFloat64,
  kComplex128,
  kUint64,
  kResource,
  kVariant,
  kUint32,
  kUint16,
  kInt4,
  kAbsent = 31,
};

// 0 for the types that Midge cannot hold.
uint32_t BitsOf(Type type);

// The format's name, in lower case.
const char* NameOf(Type type);

inline constexpr uint32_t kMaxRank = 6;

// A view of dimensions, outermost first. size() is the rank.
using Shape = Vector<int32_t>;

// A shape under construction.
struct Dims {
  Dims();
  explicit Dims(Shape shape);
  operator Shape() const { return Shape(&rank); }
  int32_t& operator[](uint32_t axis) { return sizes[axis]; }
  // The caller keeps the rank within kMaxRank.
  void Append(int32_t size) { sizes[rank++] = size; }

  uint32_t rank;
  int32_t sizes[kMaxRank];
};

// The product of axes [begin, end), which cannot overflow for a tensor's checked shape.
uint32_t Product(Shape shape, uint32_t begin, uint32_t end);

bool SameShape(Shape a, Shape b);

}  // namespace midge
