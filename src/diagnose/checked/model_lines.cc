#include "diagnose/checked/model_lines.h"

#include "diagnose/checked/damage_text.h"
#include "diagnose/checked/option_text.h"
#include "runtime/missing.h"

namespace midge {
namespace {

int32_t Signed(uint32_t value) { return static_cast<int32_t>(value); }

// TensorFlow writes a FlatBuffer there, whose first field's first field is its version.
void WriteConverter(Text& text, Bytes metadata) {
  if (metadata.size == 0 || reinterpret_cast<uintptr_t>(metadata.data) % 4 != 0) return;
  Reader reader(metadata.data, metadata.size);
  const Vector<char> version = reader.Array<char>(reader.Child(reader.Root(), 0), 0);
  if (version.size() != 0) text << " converter=" << version;
}

// The metadata is a string, padded with zeros.
void WriteRuntimeVersion(Text& text, Bytes metadata) {
  struct {
    uint32_t length;
    char letters[16];
  } version = {};
  for (; version.length < metadata.size && version.length < sizeof version.letters &&
         metadata.data[version.length] != 0;
       ++version.length) {
    version.letters[version.length] = static_cast<char>(metadata.data[version.length]);
  }
  if (version.length != 0) text << " min_runtime_version=" << Vector<char>(&version.length);
}

class Walker {
 public:
  Walker(const midge_interpreter& interpreter, LineVisitor visit, void* context)
      : interpreter_(interpreter),
        model_(interpreter.spaces_[kModelSpace], interpreter.model_size_),
        visit_(visit),
        context_(context) {}

  void Walk() {
    VisitModel();
    for (subgraph_ = 0; subgraph_ < model_.subgraphs.size(); ++subgraph_) {
      Text text = NewLine();
      text << "subgraph " << Signed(subgraph_) << " inputs=";
      WriteList(text, model_.Inputs(subgraph_));
      text << " outputs=";
      WriteList(text, model_.Outputs(subgraph_));
      EndLine(text);
      for (uint32_t i = 0; i < model_.Tensors(subgraph_).size(); ++i) VisitTensor(Signed(i));
      for (uint32_t i = 0; i < model_.Nodes(subgraph_).size(); ++i) VisitNode(Signed(i));
    }
  }

 private:
  Text NewLine() { return {letters_, sizeof letters_}; }

  void EndLine(const Text& text, int32_t tensor = -1, Ref place = Ref::kAbsent) {
    if (text.length() >= sizeof letters_) Text(letters_ + sizeof letters_ - 4, 4) << "...";
    visit_(context_, {letters_, Signed(subgraph_), tensor, place});
  }

  void VisitModel() {
    Text text = NewLine();
    text << "midge-dump/1";
    WriteConverter(text, model_.Metadata("CONVERSION_METADATA"));
    WriteRuntimeVersion(text, model_.Metadata("min_runtime_version"));
    text << " description=" << model_.Array<char>(model_.Root(), field::model::kDescription);
    EndLine(text);
  }

  // Null unless the tensor is an input or output of the model.
  const Port* FindPort(int32_t tensor) {
    const auto* port = reinterpret_cast<const Port*>(&PlanOf(interpreter_) + 1);
    for (uint32_t side = 0; side < 2 && subgraph_ == 0; ++side) {
      for (const int32_t index : side == 0 ? model_.Inputs(0) : model_.Outputs(0)) {
        if (index == tensor) return port;
        ++port;
      }
    }
    return nullptr;
  }

  void WriteQuantization(Text& text, Table table) {
    const auto scales = model_.Array<float>(table, field::quantization::kScales);
    const auto zero_points = model_.Array<SplitInt64>(table, field::quantization::kZeroPoints);
    if (scales.size() == 0) return;
    float least = scales[0];
    float greatest = least;
    for (const float scale : scales) {
      if (scale < least) least = scale;
      if (scale > greatest) greatest = scale;
    }
    text << " scale=";
    WriteReal(text, least);
    if (scales.size() > 1) {
      text << "..";
      WriteReal(text, greatest);
      text << " channels=" << Signed(scales.size())
           << " axis=" << model_.Scalar<int32_t>(table, field::quantization::kAxis);
    }
    text << " zero_point=" << (zero_points.size() != 0 ? Signed(zero_points[0].low) : 0);
  }

  void VisitTensor(int32_t index) {
    const Table table = model_.At(model_.Tensors(subgraph_), static_cast<uint32_t>(index));
    const Bytes stored = model_.BufferData(model_.Scalar<uint32_t>(table, field::tensor::kBuffer));
    const Mapped* record = FindTensor(interpreter_, Signed(subgraph_), index);
    const Port* port = FindPort(index);
    const Ref derived = record != nullptr ? record->shape
                        : port != nullptr ? port->shape
                                          : Ref::kAbsent;
    const Shape shape = SpaceOf(derived) == kPlanSpace
                            ? Shape(reinterpret_cast<const uint32_t*>(
                                  interpreter_.spaces_[kPlanSpace] + OffsetOf(derived)))
                            : model_.Array<int32_t>(table, field::tensor::kShape);
    const bool variable = model_.Flag(table, field::tensor::kIsVariable);
    const bool constant = stored.size != 0 && !variable;

    Text text = NewLine();
    text << "tensor " << index << ' ' << NameOf(model_.Scalar<Type>(table, field::tensor::kType))
         << ' ' << shape
         << (variable   ? " variable"
             : constant ? " constant"
                        : "");
    WriteQuantization(text, model_.Child(table, field::tensor::kQuantization));
    const Vector<char> name = model_.Array<char>(table, field::tensor::kName);
    if (name.size() != 0) text << " name=" << name;
    EndLine(text, index,
            port != nullptr ? port->data
            : constant      ? MakeRef(kModelSpace, model_.PositionOf(stored.data))
                            : Ref::kAbsent);
  }

  void VisitNode(int32_t index) {
    const Table node = model_.At(model_.Nodes(subgraph_), static_cast<uint32_t>(index));
    const OperatorCode code =
        model_.Code(model_.Scalar<uint32_t>(node, field::node::kOperatorCode));
    Text text = NewLine();
    text << "node " << index << ' ';
    WriteOperatorName(text, code);
    text << " version=" << code.version << " inputs=";
    WriteList(text, model_.Array<int32_t>(node, field::node::kInputs));
    text << " outputs=";
    WriteList(text, model_.Array<int32_t>(node, field::node::kOutputs));
    WriteOptions(text, model_, node);
    EndLine(text);
  }

  const midge_interpreter& interpreter_;
  Model model_;
  LineVisitor visit_;
  void* context_;
  uint32_t subgraph_ = 0;
  char letters_[kDumpTextBytes];
};

}  // namespace

void VisitModelLines(const midge_interpreter& interpreter, LineVisitor visit, void* context) {
  Walker(interpreter, visit, context).Walk();
}

void WriteOperatorOf(Text& text, const midge_interpreter& interpreter, const midge_step& step) {
  Model model(interpreter.spaces_[kModelSpace], interpreter.model_size_);
  const Table node =
      model.At(model.Nodes(static_cast<uint32_t>(step.subgraph)), static_cast<uint32_t>(step.node));
  if (node != Table::kAbsent) {
    WriteOperatorName(text, model.Code(model.Scalar<uint32_t>(node, field::node::kOperatorCode)));
  }
}

size_t DescribeDamageIn(const midge_interpreter& interpreter, const midge_damage& damage,
                        char* text, size_t size) {
  char name[kOperatorNameBytes];
  Text writer(name, sizeof name);
  WriteOperatorOf(writer, interpreter, damage.step);
  return DescribeDamage(damage, name, text, size);
}

}  // namespace midge
