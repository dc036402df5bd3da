#include "compiler/evaluate.h"

#include <algorithm>
#include <numeric>

#include "compiler/graph_file.h"
#include "support/failure.h"

namespace midge::host {
namespace {

bool IsByte(const GraphTensor& tensor) {
  return tensor.type == Type::kInt8 || tensor.type == Type::kUint8;
}

}  // namespace

std::optional<std::vector<std::string>> Evaluate(const Graph& graph, const GraphNode& node) {
  Graph alone{graph.file, graph.tensors, {node}, {}, node.outputs};
  try {
    Lowered lowered(WriteGraph(alone), {});
    if (midge_invoke(&lowered.interpreter()).code != MIDGE_OK) return std::nullopt;
    std::vector<std::string> results;
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      const midge_tensor output = midge_output(&lowered.interpreter(), k);
      results.emplace_back(static_cast<const char*>(output.data), output.bytes);
    }
    return results;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

bool IsElementwise(const GraphNode& node) {
  using Code = BuiltinCode;
  static constexpr Code kCodes[] = {Code::ABS,         Code::ADD,
                                    Code::DEQUANTIZE,  Code::DIV,
                                    Code::ELU,         Code::EXP,
                                    Code::GELU,        Code::HARD_SWISH,
                                    Code::LEAKY_RELU,  Code::LOGISTIC,
                                    Code::MAXIMUM,     Code::MINIMUM,
                                    Code::MUL,         Code::NEG,
                                    Code::PRELU,       Code::QUANTIZE,
                                    Code::RELU,        Code::RELU6,
                                    Code::RELU_0_TO_1, Code::RELU_N1_TO_1,
                                    Code::RSQRT,       Code::SQUARED_DIFFERENCE,
                                    Code::SUB,         Code::TANH};
  return IsTableNode(node) || std::any_of(std::begin(kCodes), std::end(kCodes),
                                          [&](Code code) { return node.Is(code); });
}

TensorId ByteFunctionInput(const Graph& graph, const GraphNode& node) {
  if (!IsElementwise(node) || !graph.IsPure(node)) return kNoTensor;
  TensorId varying = kNoTensor;
  for (const TensorId id : node.inputs) {
    if (graph[id].constant() && graph[id].count() == 1) continue;
    if (varying != kNoTensor && varying != id) return kNoTensor;
    varying = id;
  }
  if (varying == kNoTensor) return kNoTensor;
  const GraphTensor& input = graph[varying];
  const GraphTensor& output = graph[node.outputs[0]];
  const bool fits = IsByte(input) && IsByte(output) && input.shape == output.shape &&
                    input.count() != 0 && input.scales.size() <= 1 && output.scales.size() <= 1;
  return fits ? varying : kNoTensor;
}

std::optional<ByteTable> TableOf(const Graph& graph, const GraphNode& node) {
  const TensorId varying = ByteFunctionInput(graph, node);
  if (varying == kNoTensor) return std::nullopt;
  ByteTable table;
  if (IsTableNode(node)) {
    std::copy(node.custom_options.begin(), node.custom_options.end(), table.begin());
    return table;
  }

  Sizes shape(std::max<size_t>(graph[varying].shape.size(), 1), 1);
  shape.back() = static_cast<int32_t>(table.size());
  std::vector<uint8_t> every_byte(table.size());
  std::iota(every_byte.begin(), every_byte.end(), 0);
  Graph probe{graph.file, graph.tensors, {}, {}, {}};
  probe[varying] = graph[varying].WithShape(shape);
  probe[varying].SetValues(every_byte);
  probe[node.outputs[0]] = graph[node.outputs[0]].WithShape(shape);
  const auto results = Evaluate(probe, node);
  if (!results) return std::nullopt;
  std::copy(results->front().begin(), results->front().end(), table.begin());
  return table;
}

}  // namespace midge::host
