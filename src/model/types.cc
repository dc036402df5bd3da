#include "model/types.h"

namespace midge {

uint32_t BitsOf(Type type) {
  // A resource is a handle to a variable, which exists during set-up alone.
  static constexpr uint8_t kBits[] = {32, 16, 32, 8,  64, 0, 8,  16, 64,
                                      8,  64, 0,  64, 32, 0, 32, 16, 4};
  const auto index = static_cast<uint32_t>(type);
  return index < sizeof kBits ? kBits[index] : 0;
}

const char* NameOf(Type type) {
  static constexpr char kNames[][11] = {
      "float32", "float16",   "int32",  "uint8",   "int64",      "string", "bool",
      "int16",   "complex64", "int8",   "float64", "complex128", "uint64", "resource",
      "variant", "uint32",    "uint16", "int4",    "bfloat16",   "int2",   "uint4"};
  const auto index = static_cast<uint32_t>(type);
  if (index < sizeof kNames / sizeof kNames[0]) return kNames[index];
  return type == Type::kAbsent ? "absent" : "unknown";
}

// Spelled out, because an initialiser would link memset.
Dims::Dims() : rank(0) {
  static_assert(kMaxRank == 6);
  sizes[0] = sizes[1] = sizes[2] = sizes[3] = sizes[4] = sizes[5] = 0;
}

Dims::Dims(Shape shape) : rank(shape.size()) {
  for (uint32_t axis = 0; axis < kMaxRank; ++axis) sizes[axis] = axis < rank ? shape[axis] : 0;
}

uint32_t Product(Shape shape, uint32_t begin, uint32_t end) {
  uint32_t product = 1;
  for (uint32_t axis = begin; axis < end; ++axis) product *= static_cast<uint32_t>(shape[axis]);
  return product;
}

bool SameShape(Shape a, Shape b) {
  if (a.size() != b.size()) return false;
  for (uint32_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] != b[axis]) return false;
  }
  return true;
}

}  // namespace midge
