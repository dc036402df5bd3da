// Builds small float models for tests of the C++ API.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstring>
#include <string>
#include <vector>

#include "model/schema.h"

namespace midge::test {

class TestModel {
 public:
  using Indices = std::vector<int32_t>;

  TestModel() {
    buffers_.emplace_back(Table([] {}));
  }

  int32_t Tensor(const Indices& shape, const std::vector<float>& values = {},
                 bool variable = false) {
    const auto buffer = static_cast<uint32_t>(values.empty() ? 0 : buffers_.size());
    if (!values.empty()) {
      const auto data = builder_.CreateVector(reinterpret_cast<const uint8_t*>(values.data()),
                                              values.size() * sizeof(float));
      buffers_.emplace_back(Table([&] { builder_.AddOffset(Slot(field::buffer::kData), data); }));
    }
    const auto sizes = builder_.CreateVector(shape);
    tensors_.emplace_back(Table([&] {
      builder_.AddOffset(Slot(field::tensor::kShape), sizes);
      builder_.AddElement(Slot(field::tensor::kBuffer), buffer, 0U);
      builder_.AddElement<uint8_t>(Slot(field::tensor::kIsVariable), variable ? 1 : 0, 0);
    }));
    return static_cast<int32_t>(tensors_.size() - 1);
  }

  // Returns the output.
  int32_t Node(BuiltinCode code, const Indices& inputs, int32_t output, int32_t version = 1,
               const std::string& custom_name = "", const std::vector<uint8_t>& options = {}) {
    const auto name = builder_.CreateString(custom_name);
    codes_.emplace_back(Table([&] {
      builder_.AddOffset(Slot(field::operator_code::kCustomName), name);
      builder_.AddElement(Slot(field::operator_code::kVersion), version, 1);
      builder_.AddElement(Slot(field::operator_code::kCode), static_cast<int32_t>(code), 0);
    }));
    const auto reads = builder_.CreateVector(inputs);
    const auto writes = builder_.CreateVector(Indices{output});
    const auto bytes = builder_.CreateVector(options);
    nodes_.emplace_back(Table([&] {
      builder_.AddElement(Slot(field::node::kOperatorCode),
                          static_cast<uint32_t>(codes_.size() - 1), 0U);
      builder_.AddOffset(Slot(field::node::kInputs), reads);
      builder_.AddOffset(Slot(field::node::kOutputs), writes);
      builder_.AddOffset(Slot(field::node::kCustomOptions), bytes);
    }));
    return output;
  }

  std::vector<uint8_t> Finish(const Indices& inputs, const Indices& outputs) {
    const auto tensors = builder_.CreateVector(tensors_);
    const auto reads = builder_.CreateVector(inputs);
    const auto writes = builder_.CreateVector(outputs);
    const auto nodes = builder_.CreateVector(nodes_);
    const auto subgraphs = builder_.CreateVector(Offsets{Table([&] {
      builder_.AddOffset(Slot(field::subgraph::kTensors), tensors);
      builder_.AddOffset(Slot(field::subgraph::kInputs), reads);
      builder_.AddOffset(Slot(field::subgraph::kOutputs), writes);
      builder_.AddOffset(Slot(field::subgraph::kNodes), nodes);
    })});
    const auto codes = builder_.CreateVector(codes_);
    const auto buffers = builder_.CreateVector(buffers_);
    builder_.Finish(Table([&] {
                      builder_.AddElement(Slot(field::model::kVersion), kSchemaVersion, 0U);
                      builder_.AddOffset(Slot(field::model::kOperatorCodes), codes);
                      builder_.AddOffset(Slot(field::model::kSubgraphs), subgraphs);
                      builder_.AddOffset(Slot(field::model::kBuffers), buffers);
                    }),
                    "TFL3");
    return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
  }

 private:
  using Offsets = std::vector<flatbuffers::Offset<void>>;

  static flatbuffers::voffset_t Slot(uint8_t field) {
    return flatbuffers::FieldIndexToOffset(field);
  }

  template <typename AddFields>
  flatbuffers::Offset<void> Table(AddFields add_fields) {
    const auto start = builder_.StartTable();
    add_fields();
    return builder_.EndTable(start);
  }

  flatbuffers::FlatBufferBuilder builder_;
  Offsets buffers_, tensors_, codes_, nodes_;
};

}  // namespace midge::test
