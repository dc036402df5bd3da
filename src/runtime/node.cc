// A Node's view of the model, and its results.
#include "ops/node.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "runtime/scope.h"

namespace midge {
namespace {

int32_t IndexIn(Vector<int32_t> list, uint32_t position) {
  return position < list.size() ? list[position] : -1;
}

Table TableOf(const Node& node) {
  Model& model = node.scope().lowering().model;
  return model.At(model.Nodes(node.subgraph_index()), node.index());
}

}  // namespace

Node::Node(Scope& scope, uint32_t index, const midge_op* op)
    : scope_(scope), op_(op), index_(static_cast<uint16_t>(index)) {}

Reader& Node::reader() const { return scope_.lowering().model; }
uint32_t Node::subgraph_index() const { return scope_.subgraph(); }

Tensor Node::input(uint32_t index) const {
  const Lowering& lowering = scope_.lowering();
  const int32_t tensor = IndexIn(inputs_, index);
  if (lowering.kept_for == this && index < kKeptInputs && tensor >= 0)
    return lowering.kept->inputs[index];
  return scope_.Read(tensor);
}

Tensor Node::output(uint32_t index) const {
  const Lowering& lowering = scope_.lowering();
  if (lowering.kept_for == this && index == 0 && output_count() != 0) return lowering.kept->output;
  return scope_.Read(IndexIn(outputs_, index), true);
}

Tensor Node::intermediate(uint32_t index) const {
  return scope_.Read(
      IndexIn(reader().Array<int32_t>(TableOf(*this), field::node::kIntermediates), index));
}

Vector<uint8_t> Node::custom_options() const {
  return reader().Array<uint8_t>(TableOf(*this), field::node::kCustomOptions);
}

bool Node::HasOpenShape(const Tensor& tensor) const { return scope_.HasOpenShape(tensor); }

const void* Node::RawData(const Tensor& tensor) const {
  return scope_.lowering().ConstantAt(tensor.ref);
}

#if defined(MIDGE_HOST_TOOLS)
Target Node::target() const { return scope_.lowering().settings.target; }
void Node::CountMacs(uint64_t macs) { scope_.lowering().macs = macs; }
#endif

bool Node::FailOnAxis(Reason reason, const Tensor& tensor, uint32_t axis, int32_t needed,
                      int32_t found) {
  return scope_.lowering().Fail(reason, needed, found, tensor.index, axis);
}

bool Node::Fail(Reason reason, const Tensor& tensor, int32_t needed, int32_t found) {
  return scope_.lowering().Fail(reason, needed, found, tensor.index);
}

bool Node::Fail(Reason reason, int32_t needed, int32_t found) {
  return scope_.lowering().Fail(reason, needed, found);
}

int32_t Node::QuantizedAxis(const Tensor& tensor) const {
  const Table table = reader().Child(scope_.TableOf(tensor), field::tensor::kQuantization);
  return reader().Scalar<int32_t>(table, field::quantization::kAxis);
}

bool Node::ChannelScales(const Tensor& tensor, uint32_t axis, Vector<float>& scales) {
  Reader& file = reader();
  const Table table = file.Child(scope_.TableOf(tensor), field::tensor::kQuantization);
  scales = file.Array<float>(table, field::quantization::kScales);
  if (scales.size() == 0) return Fail(Reason::kNotQuantized, tensor);
  if (scales.size() == 1) return true;

  const uint32_t channels = axis < tensor.rank() ? tensor.dim(axis) : 1;
  if (scales.size() != channels) {
    return Fail(Reason::kScaleCount, tensor, static_cast<int32_t>(channels),
                static_cast<int32_t>(scales.size()));
  }
  // TFLM ignores the stored axis, and some writers leave it at 0, so only another axis that the
  // scales would fit just as well is a contradiction.
  const auto stored_axis = file.Scalar<uint32_t>(table, field::quantization::kAxis);
  if (stored_axis != axis && stored_axis != 0 && stored_axis < tensor.rank() &&
      tensor.dim(stored_axis) == channels) {
    return Fail(Reason::kScaleAxis, tensor, static_cast<int32_t>(axis),
                static_cast<int32_t>(stored_axis));
  }
  const auto zero_points = file.Array<SplitInt64>(table, field::quantization::kZeroPoints);
  MIDGE_TRY(scope_.lowering().AddWork(channels + zero_points.size()));
  MIDGE_TRY(scope_.CheckScales(tensor, scales, channels));
  for (const SplitInt64& zero_point : zero_points) {
    if (zero_point.low != 0) {
      return Fail(Reason::kNotSymmetric, tensor, 0, static_cast<int32_t>(zero_point.low));
    }
  }
  return true;
}

bool Node::SettleShape(Tensor& output, Shape derived) {
  MIDGE_TRY(output.present() && !scope_.lowering().failed());
  // The same tensor may stand twice in the list of outputs.
  if (scope_.IsDefined(output)) return Fail(Reason::kWrittenTwice, output);
  MIDGE_TRY(scope_.Settle(output, derived));
  return output.count != 0 || (op_->signature->traits & Signature::kTakesEmpty) != 0 ||
         Fail(Reason::kEmptyTensor, output);
}

bool Node::Produce(Tensor& output, Shape derived) {
  MIDGE_TRY(SettleShape(output, derived));
  output.ref = Scratch(output.bytes());
  // The kept inputs still hold, and reading them again would take time and stack.
  Lowering& lowering = scope_.lowering();
  const Node* kept_for = lowering.kept_for;
  scope_.Define(output);
  lowering.kept_for = kept_for;
  return lowering.sound();
}

bool Node::Alias(Tensor& output, Shape derived, const Tensor& source) {
  MIDGE_TRY(SettleShape(output, derived));
  if (output.bytes() != source.bytes() || BitsOf(output.type) > BitsOf(source.type)) {
    return RequireType(output, source.type) &&
           Fail(Reason::kWrongCount, output, static_cast<int32_t>(source.count),
                static_cast<int32_t>(output.count));
  }
  // A variable may change while the output is still needed.
  output.ref = source.variable() ? Scratch(output.bytes()) : source.ref;
  scope_.Define(output);
  return !source.variable() || scope_.lowering().EmitCopy(source, output, output.bytes());
}

bool Node::ProduceState(Tensor& output) {
  MIDGE_TRY(SettleShape(output, output.shape) && scope_.lowering().NewVariable(output, output.ref));
  scope_.Define(output);
  return scope_.lowering().sound();
}

bool Node::ProduceConstant(Tensor& output, Shape derived, const void* values) {
  MIDGE_TRY(SettleShape(output, derived));
  uint8_t* copy = scope_.lowering().NewTable(output.bytes(), 8, true, output.ref);
  if (copy == nullptr) {
    output.ref = MakeRef(kPendingSpace, 0);
  } else {
    portable::CopyBytes(copy, values, output.bytes());
    scope_.Define(output);
  }
  return scope_.lowering().sound();
}

bool Node::ProduceVarying(Tensor& output, Shape largest) {
  MIDGE_TRY(SettleShape(output, largest));
  output.ref =
      scope_.lowering().NewBuffer(uint32_t{sizeof(VaryingHeader)} + output.bytes(), kVaryingSpace);
  scope_.Define(output);
  return scope_.lowering().sound();
}

void Node::AllowOverlap(const Tensor& output, const Tensor& input, uint32_t lead) {
  Lowering& lowering = scope_.lowering();
  Buffer* buffer = lowering.BufferOf(output);
  if (buffer == nullptr || lowering.BufferOf(input) == nullptr) return;
  // The promise covers one way of reading the buffer, so no other input may share it.
  if (scope_.CountSharers(inputs_, input) > 1) return;
  lowering.Record(&Recorder::OnOverlap, output.ref, input.ref, lead);
  const uint32_t distance = OffsetOf(output) - OffsetOf(input);
  if (lowering.settings.no_overlap || distance > UINT8_MAX || lead >= buffer->bytes) return;
  buffer->trails[buffer->trails[0] != 0 ? 1 : 0] = static_cast<uint8_t>(distance);
  buffer->lead = Max(buffer->lead, RoundUp(lead, kArenaAlignment));
}

Ref Node::Scratch(uint32_t bytes) {
  if (!folding_) return scope_.lowering().NewBuffer(bytes);
  Ref ref = Ref::kAbsent;
  scope_.lowering().NewTable(bytes, kArenaAlignment, true, ref);
  return ref;
}

Ref Node::State(uint32_t bytes) { return scope_.lowering().NewState(bytes); }

void* Node::RawTable(uint32_t count, uint32_t element_bytes, Ref& ref) {
  const uint64_t bytes = Min<uint64_t>(uint64_t{count} * element_bytes, UINT32_MAX);
  return scope_.lowering().NewTable(static_cast<uint32_t>(bytes), element_bytes % 8 == 0 ? 8 : 4,
                                    folding_, ref);
}

bool Node::EmitStep(NamedKernel kernel, const void* params, const Ref* operands, StepSize size) {
  Lowering& lowering = scope_.lowering();
  return folding_ ? lowering.Evaluate(kernel.function, params, operands)
                  : lowering.Emit(kernel, params, operands, size);
}

void Node::SetRange(uint32_t units, uint32_t unit_cycles) { SetRange(units, unit_cycles, 1); }

MIDGE_NOINLINE void Node::SetRange(uint32_t units, uint32_t unit_cycles, uint32_t grain) {
  scope_.lowering().units = units;
  scope_.lowering().pacing = {unit_cycles & Pacing::kMaxUnitCycles, (grain - 1) % Pacing::kMaxGrain,
                              0};
}

void Node::SetRunsUserCode() { scope_.lowering().pacing.runs_user_code = 1; }

void Node::SetRunsOnReset() { scope_.lowering().runs_on_reset = true; }

Bytes Node::Metadata(const char* name) const { return scope_.lowering().model.Metadata(name); }
Bytes Node::ModelBuffer(uint32_t buffer) const {
  return scope_.lowering().model.BufferData(buffer);
}
Bytes Node::StoredBytes(const Tensor& tensor) const { return scope_.StoredBytes(tensor); }
Ref Node::RefOf(Bytes bytes) const { return MakeRef(kModelSpace, reader().PositionOf(bytes.data)); }

void Node::ReplaceInput(const Tensor& input, Ref scratch) {
  Tensor replaced = input;
  replaced.ref = scratch;
  scope_.Define(replaced);
}

}  // namespace midge
