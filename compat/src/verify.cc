// The interpreter is not told a model's length, so GetModel checks it beforehand: it visits every
// table and list that set-up or the schema's accessors can reach.
#include <initializer_list>

#include "kernels/call.h"
#include "model_access.h"
#include "runtime/lowering.h"

namespace midge::tflm {
namespace {

class Verifier {
 public:
  Verifier(const uint8_t* bytes, uint32_t size) : model_(bytes, size) {}

  bool Run() {
    const Table root = Fields(model_.Root());
    Text(root, field::model::kDescription);
    Words(root, kMetadataBuffers);
    Each(root, field::model::kOperatorCodes,
         [&](Table code) { Text(code, field::operator_code::kCustomName); });
    Each(root, field::model::kSubgraphs, [&](Table subgraph) { Subgraph(subgraph); });
    uint32_t buffer = 0;
    Each(root, field::model::kBuffers, [&](Table table) {
      model_.Scalar<SplitInt64>(table, field::buffer::kOffset);
      model_.Scalar<SplitInt64>(table, field::buffer::kSize);
      model_.BufferData(buffer++);
    });
    Each(root, field::model::kMetadata, [&](Table entry) { Text(entry, field::metadata::kName); });
    Each(root, kSignatures, [&](Table signature) {
      for (const uint32_t list : {0U, 1U}) Each(signature, list, [&](Table map) { Text(map, 0); });
      Text(signature, 2);
    });
    return sound();
  }

 private:
  static constexpr uint32_t kMetadataBuffers = 5;
  static constexpr uint32_t kSignatures = 7;
  // No table that is read has more.
  static constexpr uint32_t kMostFields = 12;

  [[nodiscard]] bool sound() const { return !model_.damaged() && !unended_ && work_ <= kMaxWork; }

  // A field that starts on a word may be read as one.
  Table Fields(Table table) {
    work_ += kMostFields;
    Reader whole_words(model_.data(), model_.size() & ~3U);
    for (uint32_t field = 0; field < kMostFields; ++field) whole_words.Has(table, field);
    if (whole_words.damaged()) model_.Contains(model_.size(), 1);
    return table;
  }

  template <typename Visit>
  void Each(Table table, uint32_t field, Visit visit) {
    const Tables tables = model_.Array<TableOffset>(table, field);
    for (uint32_t i = 0; i < tables.size() && sound(); ++i) visit(Fields(model_.At(tables, i)));
  }

  void Words(Table table, uint32_t field) { model_.Array<int32_t>(table, field); }

  void Text(Table table, uint32_t field) {
    const Vector<char> text = model_.Array<char>(table, field);
    if (text.raw() == kEmptyVector) return;
    if (model_.Contains(model_.PositionOf(text.end()), 1) && *text.end() != '\0') unended_ = true;
  }

  void Subgraph(Table subgraph) {
    Words(subgraph, field::subgraph::kInputs);
    Words(subgraph, field::subgraph::kOutputs);
    Text(subgraph, field::subgraph::kName);
    Each(subgraph, field::subgraph::kTensors, [&](Table tensor) { TensorTable(tensor); });
    Each(subgraph, field::subgraph::kNodes, [&](Table node) { NodeTable(node); });
  }

  void TensorTable(Table tensor) {
    Words(tensor, field::tensor::kShape);
    Words(tensor, field::tensor::kShapeSignature);
    Text(tensor, field::tensor::kName);
    const Table quantization = Fields(model_.Child(tensor, field::tensor::kQuantization));
    for (uint32_t list = 0; list <= field::quantization::kScales; ++list) Words(quantization, list);
    model_.Array<SplitInt64>(quantization, field::quantization::kZeroPoints);
  }

  void NodeTable(Table node) {
    Words(node, field::node::kInputs);
    Words(node, field::node::kOutputs);
    Words(node, field::node::kIntermediates);
    model_.Array<uint8_t>(node, field::node::kCustomOptions);
    const Table options = Fields(model_.Child(node, field::node::kOptions));
    // The only options with lists that Midge reads.
    const auto type = model_.Scalar<OptionsType>(node, field::node::kOptionsType);
    if (type == OptionsType::kReshape || type == OptionsType::kSqueeze) Words(options, 0);
    if (type == OptionsType::kVarHandle) {
      Text(options, 0);
      Text(options, 1);
    }
  }

  Model model_;
  uint32_t work_ = 0;
  bool unended_ = false;
};

}  // namespace

bool IsWholeModel(const void* bytes, size_t size) {
  if (size < kHeaderBytes || size > kMaxOffset) return false;
  // A compiled model is refused too: it holds a function's address, which no file may supply.
  return bytes != nullptr && reinterpret_cast<uintptr_t>(bytes) % 4 == 0 &&
         tflite::ModelBufferHasIdentifier(bytes) &&
         Verifier(static_cast<const uint8_t*>(bytes), static_cast<uint32_t>(size)).Run();
}

const tflite::Model* CheckedModel(const void* bytes, size_t size) {
  return tflite::GetModel(IsWholeModel(bytes, size) ? bytes : kRefusedModel);
}

}  // namespace midge::tflm
