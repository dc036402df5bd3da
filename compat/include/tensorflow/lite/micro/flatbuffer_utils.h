#pragma once

#include "flatbuffers/flexbuffers.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

// A map's values by position, which is the alphabetical order of their keys.
class FlexbufferWrapper : public flexbuffers::Vector {
 public:
  FlexbufferWrapper(const uint8_t* buffer, size_t size)
      : flexbuffers::Vector(flexbuffers::GetRoot(buffer, size)) {}

  int64_t ElementAsInt64(size_t index) const { return (*this)[index].AsInt64(); }
  uint64_t ElementAsUInt64(size_t index) const { return (*this)[index].AsUInt64(); }
  int32_t ElementAsInt32(size_t index) const { return (*this)[index].AsInt32(); }
  bool ElementAsBool(size_t index) const { return (*this)[index].AsBool(); }
  double ElementAsDouble(size_t index) const { return (*this)[index].AsDouble(); }
  float ElementAsFloat(size_t index) const { return (*this)[index].AsFloat(); }
};

inline uint32_t NumSubgraphOperators(const SubGraph* subgraph) {
  return subgraph->operators() != nullptr ? subgraph->operators()->size() : 0;
}

}  // namespace tflite
