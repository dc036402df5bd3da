// The new file holds the original one whole, and points into it for all that is unchanged. So no
// operator's options need to be understood to be kept.
#include <flatbuffers/flatbuffers.h>

#include "compiler/graph_file.h"

namespace midge::host {
namespace {

using Offset = flatbuffers::Offset<void>;

class Writer {
 public:
  explicit Writer(const Graph& graph)
      : graph_(graph),
        model_(reinterpret_cast<const uint8_t*>(graph.file.data()),
               static_cast<uint32_t>(graph.file.size())),
        builder_(graph.file.size() + 4096) {
    builder_.ForceDefaults(true);
    builder_.PreAlign(graph.file.size(), 16);
    builder_.PushBytes(model_.data(), graph.file.size());
    original_start_ = builder_.GetSize();
    builder_.Align(16);
    codes_ = Kept(model_.codes);
    for (uint32_t i = 0; i < model_.buffers.size(); ++i) buffers_.push_back(KeptBuffer(i));
    if (buffers_.empty()) buffers_.push_back(NewTable([] {}));
  }

  std::string Write() {
    std::vector<Offset> subgraphs = Kept(model_.subgraphs);
    subgraphs[0] = MainGraph();
    const auto subgraph_list = builder_.CreateVector(subgraphs);
    const auto codes = builder_.CreateVector(codes_);
    const auto buffers = builder_.CreateVector(buffers_);
    builder_.Finish(NewTable([&] {
                      Add(field::model::kVersion, kSchemaVersion);
                      Link(field::model::kOperatorCodes, codes);
                      Link(field::model::kSubgraphs, subgraph_list);
                      Link(field::model::kBuffers, buffers);
                    }),
                    "TFL3");
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  template <typename T>
  void Add(uint32_t field, T value) {
    builder_.AddElement<T>(Slot(field), value, T{});
  }

  template <typename T>
  void Link(uint32_t field, flatbuffers::Offset<T> offset) {
    builder_.AddOffset(Slot(field), offset);
  }

  static flatbuffers::voffset_t Slot(uint32_t field) {
    return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
  }

  template <typename AddFields>
  Offset NewTable(AddFields add_fields) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    add_fields();
    return builder_.EndTable(start);
  }

  Offset Kept(Table table) const {
    return table == Table::kAbsent ? 0 : original_start_ - static_cast<uint32_t>(table);
  }

  template <typename T>
  Offset KeptArray(Table table, uint32_t field) {
    const Vector<T> array = model_.Array<T>(table, field);
    return array.size() == 0 ? 0 : original_start_ - model_.PositionOf(array.raw());
  }

  // A table that nothing uses may be damaged; an empty one takes its place.
  Offset KeptOrEmpty(Table table) {
    return table != Table::kAbsent ? Kept(table) : NewTable([] {});
  }

  std::vector<Offset> Kept(Tables tables) {
    std::vector<Offset> offsets;
    for (uint32_t i = 0; i < tables.size(); ++i)
      offsets.push_back(KeptOrEmpty(model_.At(tables, i)));
    return offsets;
  }

  Offset NewBuffer(const void* data, size_t size) {
    builder_.ForceVectorAlignment(size, 1, 16);
    const auto bytes = builder_.CreateVector(static_cast<const uint8_t*>(data), size);
    return NewTable([&] { Link(field::buffer::kData, bytes); });
  }

  // Data that lies after the FlatBuffer is found by its place in the file, which moves.
  Offset KeptBuffer(uint32_t index) {
    const Table table = model_.At(model_.buffers, index);
    const Bytes bytes = model_.BufferData(index);
    const bool outside = model_.Array<uint8_t>(table, field::buffer::kData).size() != bytes.size;
    return outside ? NewBuffer(bytes.data, bytes.size) : KeptOrEmpty(table);
  }

  Offset WriteTensor(const GraphTensor& tensor) {
    if (tensor.stored != Table::kAbsent || tensor.type == Type::kAbsent)
      return KeptOrEmpty(tensor.stored);
    const auto buffer = static_cast<uint32_t>(buffers_.size());
    buffers_.push_back(tensor.constant() ? NewBuffer(tensor.data->data(), tensor.data->size())
                                         : NewTable([] {}));
    const auto shape = builder_.CreateVector(tensor.shape);
    const auto scales = builder_.CreateVector(tensor.scales);
    const auto zero_points =
        builder_.CreateVector(std::vector<int64_t>(tensor.scales.size(), tensor.zero_point));
    const Offset quantization = NewTable([&] {
      Link(field::quantization::kScales, scales);
      Link(field::quantization::kZeroPoints, zero_points);
      Add(field::quantization::kAxis, tensor.quantized_axis);
    });
    return NewTable([&] {
      Link(field::tensor::kShape, shape);
      Add(field::tensor::kType, static_cast<uint8_t>(tensor.type));
      Add(field::tensor::kBuffer, buffer);
      Link(field::tensor::kQuantization, quantization);
      Add<uint8_t>(field::tensor::kHasRank, 1);
    });
  }

  uint32_t CodeOf(const GraphNode& node) {
    if (node.stored != Table::kAbsent)
      return model_.Scalar<uint32_t>(node.stored, field::node::kOperatorCode);
    const auto [entry, is_new] =
        new_codes_.emplace(std::pair(node.code, node.custom_name), codes_.size());
    if (is_new) {
      const auto name = builder_.CreateString(node.custom_name);
      codes_.push_back(NewTable([&] {
        Link(field::operator_code::kCustomName, name);
        Add(field::operator_code::kCode, node.code);
      }));
    }
    return entry->second;
  }

  Offset WriteOptions(const GraphNode& node) {
    if (node.options.empty()) return Kept(model_.Child(node.stored, field::node::kOptions));
    return NewTable([&] {
      for (const auto& [field, option] : node.options) {
        option.bytes == 1 ? Add(field, static_cast<int8_t>(option.value))
                          : Add(field, option.value);
      }
    });
  }

  Offset WriteNode(const GraphNode& node) {
    const uint32_t code = CodeOf(node);
    const auto inputs = builder_.CreateVector(node.inputs);
    const auto outputs = builder_.CreateVector(node.outputs);
    const Offset options = WriteOptions(node);
    const Offset custom = node.custom_options.empty()
                              ? KeptArray<uint8_t>(node.stored, field::node::kCustomOptions)
                              : builder_.CreateString(node.custom_options).Union();
    return NewTable([&] {
      Add(field::node::kOperatorCode, code);
      Link(field::node::kInputs, inputs);
      Link(field::node::kOutputs, outputs);
      Add(field::node::kOptionsType, static_cast<uint8_t>(node.options_type));
      Link(field::node::kOptions, options);
      Link(field::node::kCustomOptions, custom);
      Link(field::node::kIntermediates,
           KeptArray<int32_t>(node.stored, field::node::kIntermediates));
    });
  }

  Offset MainGraph() {
    std::vector<Offset> tensors;
    std::vector<Offset> nodes;
    for (const GraphTensor& tensor : graph_.tensors) tensors.push_back(WriteTensor(tensor));
    for (const GraphNode& node : graph_.nodes) nodes.push_back(WriteNode(node));
    const auto tensor_list = builder_.CreateVector(tensors);
    const auto node_list = builder_.CreateVector(nodes);
    const auto inputs = builder_.CreateVector(graph_.inputs);
    const auto outputs = builder_.CreateVector(graph_.outputs);
    return NewTable([&] {
      Link(field::subgraph::kTensors, tensor_list);
      Link(field::subgraph::kInputs, inputs);
      Link(field::subgraph::kOutputs, outputs);
      Link(field::subgraph::kNodes, node_list);
    });
  }

  const Graph& graph_;
  Model model_;
  flatbuffers::FlatBufferBuilder builder_;
  uint32_t original_start_;  // From the end of the new file, as the builder counts.
  std::vector<Offset> codes_;
  std::vector<Offset> buffers_;
  std::map<std::pair<int32_t, std::string>, uint32_t> new_codes_;
};

}  // namespace

std::string WriteGraph(const Graph& graph) { return Writer(graph).Write(); }

}  // namespace midge::host
