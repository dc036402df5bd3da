#include "compiler/graph.h"

#include <algorithm>

#include "compiler/internal_ops.h"

namespace midge::host {

size_t GraphTensor::count() const {
  size_t product = 1;
  for (const int32_t size : shape) product *= static_cast<size_t>(size);
  return product;
}

void GraphTensor::SetBytes(std::string_view bytes) {
  data = std::make_shared<const std::string>(bytes);
  stored = Table::kAbsent;
}

std::vector<int64_t> GraphTensor::Integers() const {
  if (type == Type::kInt64) return Values<int64_t>();
  const std::vector<int32_t> values = Values<int32_t>();
  return {values.begin(), values.end()};
}

GraphTensor GraphTensor::WithShape(Sizes sizes) const {
  return {type, std::move(sizes), scales, zero_point, quantized_axis, nullptr};
}

int32_t GraphNode::OptionOr(uint32_t field, int32_t absent) const {
  const auto found = options.find(field);
  return found != options.end() ? found->second.value : absent;
}

TensorId Graph::Add(GraphTensor tensor) {
  tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(tensors.size() - 1);
}

bool Graph::IsOutput(TensorId id) const {
  return std::find(outputs.begin(), outputs.end(), id) != outputs.end();
}

std::vector<size_t> Graph::Readers(TensorId id) const {
  std::vector<size_t> readers;
  for (size_t place = 0; place < nodes.size(); ++place) {
    for (const TensorId input : nodes[place].inputs) {
      if (input == id) readers.push_back(place);
    }
  }
  return readers;
}

GraphNode* Graph::Writer(TensorId id) {
  for (GraphNode& node : nodes) {
    if (std::find(node.outputs.begin(), node.outputs.end(), id) != node.outputs.end()) return &node;
  }
  return nullptr;
}

bool Graph::IsPure(const GraphNode& node) const {
  const Signature* signature = SignatureOf(node);
  const auto is_variable = [&](TensorId id) { return id != kNoTensor && (*this)[id].variable; };
  return signature != nullptr && (signature->traits & Signature::kStateful) == 0 &&
         std::none_of(node.inputs.begin(), node.inputs.end(), is_variable) &&
         std::none_of(node.outputs.begin(), node.outputs.end(), is_variable);
}

}  // namespace midge::host
