// The walk over a subgraph's nodes: resolve each, check what its signature says, and prepare it.
#include "runtime/resolver.h"
#include "runtime/scope.h"

namespace midge {
namespace {

// Shape arithmetic is small, and mostly integer. Anything larger is left to run, where it costs no
// lasting memory.
bool WorthFolding(const Tensor& output) {
  const bool integer =
      output.type == Type::kInt32 || output.type == Type::kInt64 || output.type == Type::kBool;
  return output.count <= (integer ? 32U : output.type == Type::kFloat32 ? 4U : 0U);
}

}  // namespace

bool Scope::LowerNodes() {
  const Tables nodes = lowering_.model.Nodes(subgraph_);
  lowering_.subgraph = static_cast<uint16_t>(subgraph_);
  MIDGE_TRY(lowering_.Within(Reason::kTooManyNodes, nodes.size(), kMaxNodes));
  lowering_.ForgetKept();
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    lowering_.subgraph = static_cast<uint16_t>(subgraph_);
    lowering_.node = static_cast<uint16_t>(index);
    Node node(*this, index, nullptr);
    const Prepare prepare = OpenNode(node, lowering_.model.At(nodes, index));
    const bool lowered = prepare != nullptr &&
                         (lowering_.decompress == nullptr || lowering_.decompress(node)) &&
                         CheckNode(node) && prepare(node) && CheckProduced(node);
    if (!lowered) lowering_.Fail(Reason::kRefused);
    MIDGE_TRY(!lowering_.failed() || lowering_.Forgive());
  }
  lowering_.node = Step::kNoNode;
  lowering_.ForgetKept();
  return true;
}

MIDGE_NOINLINE Prepare Scope::OpenNode(Node& node, Table table) {
  Model& model = lowering_.model;
  lowering_.kept_for = nullptr;
  if (!lowering_.Tick()) return nullptr;
  const auto code = model.Scalar<uint32_t>(table, field::node::kOperatorCode);
  if (code >= model.codes.size()) {
    lowering_.Fail(Reason::kOperatorCodeIndex, static_cast<int32_t>(model.codes.size()),
                   static_cast<int32_t>(code));
    return nullptr;
  }
  uint32_t form = 0;
  Extension* extension = lowering_.settings.extension;
  node.op_ = extension != nullptr
                 ? extension->Resolve(lowering_, tensors_, table, form)
                 : Resolve(lowering_.config.resolver, model, tensors_, table, form);
  if (node.op_ == nullptr) {
    lowering_.Fail(Reason::kMissingOperator);
    return nullptr;
  }
  lowering_.Record(&Recorder::OnForm, *node.op_, form);

  const Signature& signature = *node.op_->signature;
  node.inputs_ = model.Array<int32_t>(table, field::node::kInputs);
  node.outputs_ = model.Array<int32_t>(table, field::node::kOutputs);
  if (model.Scalar<OptionsType>(table, field::node::kOptionsType) == signature.options) {
    node.options_ = model.Child(table, field::node::kOptions);
  }
  const bool sound = CheckList(node.inputs_, signature.min_inputs, signature.max_inputs, false) &&
                     CheckList(node.outputs_, signature.min_outputs, signature.max_outputs, true);
  return sound && !lowering_.failed() ? node.op_->forms[form].prepare : nullptr;
}

bool Scope::CheckList(Vector<int32_t> list, uint32_t least, uint32_t most, bool outputs) const {
  if (list.size() < least) {
    return lowering_.Fail(outputs ? Reason::kTooFewOutputs : Reason::kTooFewInputs,
                          static_cast<int32_t>(least), static_cast<int32_t>(list.size()));
  }
  MIDGE_TRY(lowering_.Within(outputs ? Reason::kTooManyOutputs : Reason::kTooManyInputs,
                             list.size(), most == kMany ? kMaxNodeTensors : most));
  for (uint32_t position = 0; position < list.size(); ++position) {
    const int32_t index = list[position];
    if (index == -1 && !outputs) {
      // In a list of any length, none is optional.
      if (position >= least && most != kMany) continue;
      return lowering_.Fail(Reason::kMissingInput, 0, static_cast<int32_t>(position));
    }
    if (static_cast<uint32_t>(index) >= tensors_.size()) {
      return lowering_.Fail(Reason::kTensorIndex, static_cast<int32_t>(tensors_.size()), index);
    }
  }
  // Reading a tensor costs about as much as checking this many scales.
  return lowering_.AddWork(list.size() * 16);
}

MIDGE_NOINLINE bool Scope::CheckNode(Node& node) {
  const uint32_t traits = node.op_->signature->traits;
  bool foldable = (traits & Signature::kStateful) == 0 && node.output_count() != 0;
  KeptTensors* kept = lowering_.kept;
  for (uint32_t i = 0; i < node.input_count(); ++i) {
    if (node.inputs_[i] == -1) continue;
    // Most nodes read what the one before them wrote.
    const bool just_written = kept != nullptr && kept->output.index == node.inputs_[i];
    Tensor input = just_written ? kept->output : Read(node.inputs_[i]);
    MIDGE_TRY(!lowering_.failed() && Admit(input));
    if (input.varying() && (traits & Signature::kTakesVarying) == 0) {
      return node.Fail(Reason::kVaryingShape, input);
    }
    if (input.count == 0 && (traits & Signature::kTakesEmpty) == 0) {
      return node.Fail(Reason::kEmptyTensor, input);
    }
    if (!input.constant()) foldable = false;
    if (kept != nullptr && i < kKeptInputs) kept->inputs[i] = input;
  }
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    const Tensor output = Read(node.outputs_[i], true);
    MIDGE_TRY(!lowering_.failed() &&
              ((traits & Signature::kKeepsOutput) != 0 || CheckWritable(output)));
    if (!WorthFolding(output)) foldable = false;
    if (kept != nullptr && i == 0) kept->output = output;
  }
  if (kept != nullptr) lowering_.kept_for = &node;
  if (foldable) lowering_.NoteGuess();
  node.folding_ = foldable && slots_ != nullptr;
  return true;
}

bool Scope::CheckProduced(const Node& node) const {
  for (const int32_t index : node.outputs_) {
    if (slots_ != nullptr && slots_[index].data == Ref::kAbsent) {
      return lowering_.Fail(Reason::kOutputNotProduced, 0, 0, index);
    }
  }
  return true;
}

}  // namespace midge
