// The tables of a .tflite file.
#pragma once

#include <stdint.h>

#include "model/reader.h"
#include "model/schema.h"
#include "model/types.h"

namespace midge {

inline constexpr uint32_t kHeaderBytes = 8;

struct OperatorCode {
  int32_t code;
  int32_t version;
  Vector<char> custom_name;
};

// Like its Reader, it gives absent or empty values for whatever is missing or out of range.
class Model : public Reader {
 public:
  Model(const uint8_t* data, uint32_t size);

  Table Subgraph(uint32_t index) { return At(subgraphs, index); }
  Tables Tensors(uint32_t subgraph) { return Tables(ListOf(subgraph, field::subgraph::kTensors)); }
  Tables Nodes(uint32_t subgraph) { return Tables(ListOf(subgraph, field::subgraph::kNodes)); }
  Vector<int32_t> Inputs(uint32_t subgraph) {
    return Vector<int32_t>(ListOf(subgraph, field::subgraph::kInputs));
  }
  Vector<int32_t> Outputs(uint32_t subgraph) {
    return Vector<int32_t>(ListOf(subgraph, field::subgraph::kOutputs));
  }

  OperatorCode Code(uint32_t index);
  // Type::kAbsent if there is no such tensor.
  Type TypeOf(Tables tensors, int32_t index);
  // A buffer's data, whether it lies inside the FlatBuffer or after it.
  Bytes BufferData(uint32_t index);
  // The data pointer is null if the model has no metadata of that name.
  Bytes Metadata(const char* name);

  Tables codes;
  Tables subgraphs;
  Tables buffers;

 private:
  const uint32_t* ListOf(uint32_t subgraph, uint32_t field);
};

}  // namespace midge
