#include "analysis/model_graph.h"

#include <iterator>

#include "analysis/host_set_up.h"
#include "compiler/evaluate.h"
#include "model/model.h"

namespace midge::host {
namespace {

using Code = BuiltinCode;

Family FamilyOf(Code code) {
  static const std::map<Family, std::vector<Code>> kMembers = {
      {Family::kWeights,
       {Code::CONV_2D, Code::CONV_3D, Code::DEPTHWISE_CONV_2D, Code::TRANSPOSE_CONV,
        Code::FULLY_CONNECTED, Code::BATCH_MATMUL, Code::SVDF, Code::UNIDIRECTIONAL_SEQUENCE_LSTM}},
      {Family::kPooling,
       {Code::AVERAGE_POOL_2D, Code::MAX_POOL_2D, Code::L2_POOL_2D, Code::MEAN, Code::SUM,
        Code::REDUCE_MAX, Code::REDUCE_MIN, Code::REDUCE_PROD}},
      {Family::kConversion, {Code::QUANTIZE, Code::DEQUANTIZE, Code::FAKE_QUANT, Code::CAST}},
      {Family::kLayout,
       {Code::RESHAPE, Code::SQUEEZE, Code::EXPAND_DIMS, Code::PAD, Code::PADV2, Code::MIRROR_PAD,
        Code::TRANSPOSE, Code::CONCATENATION, Code::SPLIT, Code::SPLIT_V, Code::SLICE,
        Code::STRIDED_SLICE, Code::PACK, Code::UNPACK, Code::GATHER, Code::TILE, Code::SHAPE}},
      {Family::kControl,
       {Code::IF, Code::WHILE, Code::CALL_ONCE, Code::VAR_HANDLE, Code::READ_VARIABLE,
        Code::ASSIGN_VARIABLE}}};
  for (const auto& [family, codes] : kMembers) {
    for (const Code member : codes) {
      if (member == code) return family;
    }
  }
  GraphNode node;
  node.code = static_cast<int32_t>(code);
  return IsElementwise(node) ? Family::kElementwise : Family::kOther;
}

std::string_view FusedActivation(Model& model, Table node) {
  static const std::map<OptionsType, uint32_t> kFields = {
      {OptionsType::kConv2D, 3}, {OptionsType::kDepthwiseConv2D, 4},
      {OptionsType::kPool2D, 5}, {OptionsType::kFullyConnected, 0},
      {OptionsType::kAdd, 0},    {OptionsType::kTransposeConv, 3},
      {OptionsType::kSub, 0},    {OptionsType::kMul, 0},
      {OptionsType::kDiv, 0}};
  static constexpr std::string_view kNames[] = {"", "RELU", "RELU_N1_TO_1", "RELU6", "TANH"};
  const auto field = kFields.find(model.Scalar<OptionsType>(node, field::node::kOptionsType));
  if (field == kFields.end()) return {};
  const auto number =
      model.Scalar<uint8_t>(model.Child(node, field::node::kOptions), field->second);
  return number < std::size(kNames) ? kNames[number] : "";
}

std::vector<int32_t> CalledSubgraphs(Model& model, Table node, Code code) {
  const uint32_t count = code == Code::IF || code == Code::WHILE ? 2 : code == Code::CALL_ONCE;
  std::vector<int32_t> subgraphs;
  for (uint32_t field = 0; field < count; ++field) {
    subgraphs.push_back(model.Scalar<int32_t>(model.Child(node, field::node::kOptions), field));
  }
  return subgraphs;
}

std::string_view TextAt(Model& model, Table table, uint32_t field) {
  const Vector<char> text = model.Array<char>(table, field);
  return {text.begin(), text.size()};
}

ModelGraph::Tensor ReadTensor(Model& model, Table table) {
  ModelGraph::Tensor tensor;
  tensor.name = TextAt(model, table, field::tensor::kName);
  tensor.type = NameOf(model.Scalar<Type>(table, field::tensor::kType));
  for (const int32_t size : model.Array<int32_t>(table, field::tensor::kShape)) {
    tensor.shape.push_back(size < 0 ? 0 : static_cast<size_t>(size));
  }
  const Table quantization = model.Child(table, field::tensor::kQuantization);
  const auto scales = model.Array<float>(quantization, field::quantization::kScales);
  const auto zeros = model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints);
  if (scales.size() != 0) tensor.scale = scales[0];
  if (zeros.size() != 0) tensor.zero_point = static_cast<int32_t>(zeros[0].low);
  tensor.stored_bytes =
      model.BufferData(model.Scalar<uint32_t>(table, field::tensor::kBuffer)).size;
  return tensor;
}

// Adds the listed tensors to the graph, with the shapes that set-up derived, where they are given.
std::vector<int32_t> AddTensors(Model& model, uint32_t subgraph, Vector<int32_t> list,
                                const std::vector<Extents>& shapes, ModelGraph& graph) {
  std::vector<int32_t> present;
  for (const int32_t index : list) {
    if (index < 0) continue;
    if (!graph.tensors.count(index)) {
      graph.tensors[index] =
          ReadTensor(model, model.At(model.Tensors(subgraph), static_cast<uint32_t>(index)));
    }
    if (present.size() < shapes.size()) graph.tensors[index].shape = shapes[present.size()];
    present.push_back(index);
  }
  return present;
}

}  // namespace

std::string ModelGraph::Node::Operation() const {
  return std::string(name).append(activation.empty() ? "" : "+").append(activation);
}

std::map<int32_t, ModelGraph> ReadModelGraphs(const PreparedModel& model) {
  return ReadModelGraphs(model.file(), model.facts().nodes);
}

std::map<int32_t, ModelGraph> ReadModelGraphs(std::string_view file,
                                              const std::vector<NodeFacts>& nodes) {
  Model model = ModelIn(file);
  std::map<int32_t, ModelGraph> graphs = {{0, {}}};
  for (size_t row = 0; row < nodes.size(); ++row) {
    const NodeFacts& facts = nodes[row];
    const auto subgraph = static_cast<uint32_t>(facts.subgraph);
    ModelGraph& graph = graphs[facts.subgraph];
    const Table table = model.At(model.Nodes(subgraph), static_cast<uint32_t>(facts.index));
    const auto code = static_cast<Code>(
        model.Code(model.Scalar<uint32_t>(table, field::node::kOperatorCode)).code);
    const auto tensors = [&](uint32_t field, const std::vector<Extents>& shapes) {
      return AddTensors(model, subgraph, model.Array<int32_t>(table, field), shapes, graph);
    };
    graph.nodes.push_back({row, code, facts.name, FamilyOf(code), FusedActivation(model, table),
                           tensors(field::node::kInputs, facts.input_shapes),
                           tensors(field::node::kOutputs, facts.output_shapes),
                           CalledSubgraphs(model, table, code)});
    // One with no nodes would otherwise be missed.
    for (const int32_t called : graph.nodes.back().called_subgraphs) graphs.try_emplace(called);
  }
  for (auto& [index, graph] : graphs) {
    const auto subgraph = static_cast<uint32_t>(index);
    graph.name = TextAt(model, model.Subgraph(subgraph), field::subgraph::kName);
    graph.inputs = AddTensors(model, subgraph, model.Inputs(subgraph), {}, graph);
    graph.outputs = AddTensors(model, subgraph, model.Outputs(subgraph), {}, graph);
  }
  return graphs;
}

}  // namespace midge::host
