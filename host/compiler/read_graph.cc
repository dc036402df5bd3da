#include <set>

#include "compiler/graph_file.h"

namespace midge::host {
namespace {

// The size of each field, for the options that passes change.
std::string_view LayoutOf(OptionsType type) {
  switch (type) {
    case OptionsType::kConv2D:
      return "1441441";
    case OptionsType::kDepthwiseConv2D:
      return "1444144";
    case OptionsType::kPool2D:
      return "144441";
    case OptionsType::kFullyConnected:
      return "11111";
    case OptionsType::kAdd:
    case OptionsType::kSub:
      return "11";
    case OptionsType::kMul:
      return "1";
    default:
      return "";
  }
}

std::vector<int32_t> ToVector(Vector<int32_t> values) { return {values.begin(), values.end()}; }

GraphNode ReadNode(Model& model, Table table, int32_t index) {
  const OperatorCode code = model.Code(model.Scalar<uint32_t>(table, field::node::kOperatorCode));
  GraphNode node;
  node.code = code.code;
  node.custom_name.assign(code.custom_name.begin(), code.custom_name.end());
  node.inputs = ToVector(model.Array<int32_t>(table, field::node::kInputs));
  node.outputs = ToVector(model.Array<int32_t>(table, field::node::kOutputs));
  node.options_type = model.Scalar<OptionsType>(table, field::node::kOptionsType);
  node.stored = table;
  node.origin = index;

  const Table options = model.Child(table, field::node::kOptions);
  const std::string_view layout = LayoutOf(node.options_type);
  for (uint32_t field = 0; field < layout.size(); ++field) {
    if (!model.Has(options, field)) continue;
    node.options[field] = layout[field] == '1'
                              ? GraphNode::Option{1, model.Scalar<int8_t>(options, field)}
                              : GraphNode::Option{4, model.Scalar<int32_t>(options, field)};
  }
  return node;
}

// Set-up has checked the tensor.
void FillTensor(Model& model, const Lowered::RecordedTensor* recorded, GraphTensor& tensor) {
  const Table table = tensor.stored;
  tensor.type = model.Scalar<Type>(table, field::tensor::kType);
  tensor.variable = model.Flag(table, field::tensor::kIsVariable);
  tensor.shape =
      recorded ? recorded->shape : ToVector(model.Array<int32_t>(table, field::tensor::kShape));

  const Table quantization = model.Child(table, field::tensor::kQuantization);
  const auto scales = model.Array<float>(quantization, field::quantization::kScales);
  const auto zero_points = model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints);
  tensor.scales.assign(scales.begin(), scales.end());
  tensor.quantized_axis = model.Scalar<int32_t>(quantization, field::quantization::kAxis);
  if (scales.size() != 0 && zero_points.size() != 0) {
    tensor.zero_point = static_cast<int32_t>(zero_points[0].low);
  }

  if (recorded == nullptr && !tensor.variable) {
    const Bytes bytes = model.BufferData(model.Scalar<uint32_t>(table, field::tensor::kBuffer));
    tensor.data = std::make_shared<const std::string>(reinterpret_cast<const char*>(bytes.data),
                                                      tensor.bytes());
  }
}

}  // namespace

Graph ReadGraph(const Lowered& lowered) {
  Model model = lowered.model();
  Graph graph;
  graph.file = lowered.file();
  graph.inputs = ToVector(model.Inputs(0));
  graph.outputs = ToVector(model.Outputs(0));
  std::set<TensorId> used(graph.inputs.begin(), graph.inputs.end());
  used.insert(graph.outputs.begin(), graph.outputs.end());

  const Tables nodes = model.Nodes(0);
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    const GraphNode& node = graph.nodes.emplace_back(
        ReadNode(model, model.At(nodes, index), static_cast<int32_t>(index)));
    used.insert(node.inputs.begin(), node.inputs.end());
    used.insert(node.outputs.begin(), node.outputs.end());
  }

  const Tables tensors = model.Tensors(0);
  graph.tensors.resize(tensors.size());
  for (uint32_t index = 0; index < tensors.size(); ++index) {
    const auto id = static_cast<TensorId>(index);
    graph[id].stored = model.At(tensors, index);
    if (used.count(id)) FillTensor(model, lowered.FindTensor(id), graph[id]);
  }

  // A node whose results set-up already knows gives way to them.
  std::vector<GraphNode> remaining;
  for (GraphNode& node : graph.nodes) {
    bool known = graph.IsPure(node) && !node.outputs.empty();
    for (const TensorId id : node.outputs) {
      known = known && graph[id].count() != 0 && graph[id].scales.size() <= 1 &&
              lowered.ConstantAt(lowered.FindTensor(id)->ref) != nullptr;
    }
    for (const TensorId id : known ? node.outputs : std::vector<TensorId>()) {
      graph[id].SetBytes({lowered.ConstantAt(lowered.FindTensor(id)->ref), graph[id].bytes()});
    }
    if (!known) remaining.push_back(std::move(node));
  }
  graph.nodes = std::move(remaining);
  return graph;
}

}  // namespace midge::host
