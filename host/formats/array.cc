#include "formats/array.h"

#include <cstdint>

#include "support/text.h"

namespace midge::host {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "The tools need a little-endian host.");

std::string Dtype::Name() const {
  if (kind == kBool) return "bool";
  const char* stem = kind == kInt     ? "int"
                     : kind == kUint  ? "uint"
                     : kind == kFloat ? "float"
                                      : "complex";
  return stem + std::to_string(size * 8);
}

size_t ElementCount(const Extents& shape) {
  size_t count = 1;
  for (const size_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) count = SIZE_MAX;
  }
  return count;
}

std::string TupleText(const Extents& shape) {
  std::vector<std::string> extents;
  for (const size_t extent : shape) extents.push_back(std::to_string(extent));
  return "(" + Join(extents, ", ") + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace midge::host
