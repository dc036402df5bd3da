// A model's main graph, as values that passes can rewrite. Tensors are only ever appended, so their
// indices stay those of the file.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"

namespace midge::host {

using Sizes = std::vector<int32_t>;
using TensorId = int32_t;
inline constexpr TensorId kNoTensor = -1;

struct GraphTensor {
  size_t count() const;
  size_t bytes() const { return (count() * BitsOf(type) + 7) / 8; }
  int32_t channels() const { return shape.empty() ? 1 : shape.back(); }
  bool constant() const { return data != nullptr; }
  float scale() const { return scales.empty() ? 0 : scales[0]; }

  template <typename T>
  std::vector<T> Values() const {
    std::vector<T> values(count());
    if (!values.empty()) std::memcpy(values.data(), data->data(), values.size() * sizeof(T));
    return values;
  }
  template <typename T>
  void SetValues(const std::vector<T>& values) {
    SetBytes({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }
  void SetBytes(std::string_view bytes);
  // Of a constant of int32 or int64.
  std::vector<int64_t> Integers() const;

  // A new activation with this one's type and quantisation.
  GraphTensor WithShape(Sizes sizes) const;

  Type type = Type::kAbsent;
  Sizes shape;
  std::vector<float> scales;
  int32_t zero_point = 0;
  int32_t quantized_axis = 0;
  std::shared_ptr<const std::string> data;
  bool variable = false;
  // Its table in the file, for as long as that says the same. Clear it after any change.
  Table stored = Table::kAbsent;
};

struct GraphNode {
  struct Option {
    uint8_t bytes;
    int32_t value;
  };

  bool Is(BuiltinCode builtin) const { return code == static_cast<int32_t>(builtin); }
  TensorId input(size_t position) const {
    return position < inputs.size() ? inputs[position] : kNoTensor;
  }
  int32_t OptionOr(uint32_t field, int32_t absent) const;

  int32_t code = 0;
  std::string custom_name;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  // By field, for the kinds of options that passes change. Other kinds stay in the stored table.
  std::map<uint32_t, Option> options;
  OptionsType options_type = OptionsType::kNone;
  std::string custom_options;  // For a node that a pass made.
  Table stored = Table::kAbsent;
  int32_t origin = -1;  // The node of the original model that reports name for it.
};

struct Graph {
  TensorId Add(GraphTensor tensor);
  const GraphTensor& operator[](TensorId id) const { return tensors[static_cast<size_t>(id)]; }
  GraphTensor& operator[](TensorId id) { return tensors[static_cast<size_t>(id)]; }

  bool IsOutput(TensorId id) const;
  // The places in `nodes` of those that read it, once for each read.
  std::vector<size_t> Readers(TensorId id) const;
  // Null for an input or a constant.
  GraphNode* Writer(TensorId id);
  // Whether exactly one node reads it, and it is no output.
  bool HasOneUse(TensorId id) const { return Readers(id).size() == 1 && !IsOutput(id); }
  // Whether it only computes its outputs from its inputs, so may be moved, dropped or evaluated.
  bool IsPure(const GraphNode& node) const;

  std::string_view file;  // The original, aligned to 16 bytes. It outlives the graph.
  std::vector<GraphTensor> tensors;
  std::vector<GraphNode> nodes;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
};

}  // namespace midge::host
