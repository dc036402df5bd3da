// Finds where a .tflite keeps each value that matters, so that a mutation can aim at it.
#pragma once

#include <cstdint>
#include <vector>

namespace fuzz {

enum class Meaning : uint8_t {
  kShape,
  kType,
  kBufferIndex,
  kTensorIndices,
  kScales,
  kZeroPoints,
  kOperatorCode,
  kOption,  // Any other scalar.
  kCustomOptions,
  kData,
  kTables,
  kCount,
};

// A field that is present in a table.
struct Site {
  Meaning meaning;
  bool is_vector;
  uint32_t slot;   // Its entry in the table's vtable.
  uint32_t field;  // The scalar, or the offset of the vector.
  uint32_t first;  // The scalar, or the vector's first element.
  uint32_t count;
  uint32_t element_bytes;
};

// Skips whatever is damaged, so every site lies within the model.
std::vector<Site> FindSites(const std::vector<uint8_t>& model);

}  // namespace fuzz
