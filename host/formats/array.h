#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace midge::host {

// An element type, as NumPy describes one.
struct Dtype {
  enum Kind : char { kBool = 'b', kInt = 'i', kUint = 'u', kFloat = 'f', kComplex = 'c' };

  Kind kind = kUint;
  size_t size = 1;

  bool operator==(const Dtype& other) const { return kind == other.kind && size == other.size; }
  bool operator!=(const Dtype& other) const { return !(*this == other); }
  std::string Name() const;
};

using Extents = std::vector<size_t>;

// Saturates at SIZE_MAX.
size_t ElementCount(const Extents& shape);

// As Python writes a tuple: "(1, 49, 10)", "(3,)", "()".
std::string TupleText(const Extents& shape);

// Elements in row-major order, little-endian.
struct Array {
  Dtype dtype;
  Extents shape;
  std::string data;
};

}  // namespace midge::host
