// A lowering from start to end: open the model, lower its graph between its ports, plan the memory.
#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "runtime/lowering.h"
#include "runtime/resolver.h"
#include "runtime/scope.h"

namespace midge {
namespace {

bool HasBit(uint32_t mask, uint32_t index) { return index < 32 && (mask >> index & 1) != 0; }

}  // namespace

bool Lowering::Run() {
  if (Open() && LowerGraph() && !failed()) Finish();
  return Conclude();
}

// Apart from Run, whose frame lies above every prepare function.
MIDGE_NOINLINE bool Lowering::Conclude() {
  if (model.damaged()) {
    const auto damage = static_cast<int32_t>(Min<uint32_t>(model.damage(), INT32_MAX));
    interpreter.failure_ =
        StatusOf(model.damage() > model.size() ? Reason::kOutsideFile : Reason::kMisalignedField,
                 damage, static_cast<int32_t>(model.size()));
  }
  return interpreter.failure_.code != MIDGE_OK || !arena.exhausted();
}

const midge_status& Lowering::Failure() {
  Conclude();
  return interpreter.failure_;
}

MIDGE_NOINLINE bool Lowering::Open() {
  const auto version = model.Scalar<uint32_t>(model.Root(), field::model::kVersion);
  // TFLM never reads the version, so models that were built by hand for it leave it out.
  if (version != kSchemaVersion && (version != 0 || settings.extension == nullptr)) {
    return Fail(Reason::kWrongSchemaVersion, kSchemaVersion, static_cast<int32_t>(version));
  }
  if (model.subgraphs.size() == 0) return Fail(Reason::kNoSubgraphs);
  MIDGE_TRY(Within(Reason::kTooManySubgraphs, model.subgraphs.size(), kMaxSubgraphs) &&
            Within(Reason::kTooManyCodes, model.codes.size(), kMaxOperatorCodes));

  if (model.Metadata(kCompressionMetadata).data != nullptr) {
    const midge_op* op = FindDecompressor(config.resolver);
    if (op == nullptr) return Fail(Reason::kMissingOperator);
    decompress = op->forms[0].prepare;
    NoteGuess();
  }

  uint32_t tensors = 0;
  for (uint32_t i = 0; i < model.subgraphs.size(); ++i) {
    tensors += model.Tensors(i).size();
    MIDGE_TRY(Within(Reason::kTooManyTensors, tensors, kMaxTensors));
  }
  arena.AddSlots(tensors);

  const uint32_t inputs = model.Inputs(0).size();
  const uint32_t outputs = model.Outputs(0).size();
  MIDGE_TRY(Within(Reason::kTooManyPorts, Max(inputs, outputs), kMaxBuffers));
  auto* header = reinterpret_cast<PlanHeader*>(arena.Allocate(
      uint32_t{sizeof(PlanHeader)} + (inputs + outputs) * uint32_t{sizeof(Port)}, 4, false));
  if (header != nullptr) {
    portable::FillBytes(header, 0, sizeof *header);
    header->input_count = static_cast<uint16_t>(inputs);
    header->output_count = static_cast<uint16_t>(outputs);
  }
  // Offset 0 means "none" in every mode, so nothing that is read back may lie there.
  arena.Allocate(4, 4, true);

  const midge_options& options = config.options;
  if ((inputs < 32 && options.bound_inputs >> inputs != 0) ||
      (outputs < 32 && options.bound_outputs >> outputs != 0)) {
    return Fail(Reason::kBadBinding, static_cast<int32_t>(inputs), static_cast<int32_t>(outputs));
  }
  return sound();
}

bool Lowering::LowerGraph() {
  Scope graph(*this, 0, nullptr);
  return OpenPorts(graph) && graph.LowerNodes() && ClosePorts(graph);
}

MIDGE_NOINLINE bool Lowering::OpenPorts(Scope& graph) {
  subgraph = 0;
  const Vector<int32_t> inputs = model.Inputs(0);
  for (uint32_t port = 0; port < inputs.size(); ++port) {
    MIDGE_TRY(graph.CheckPort(inputs[port]));
    Tensor tensor = graph.Read(inputs[port]);
    MIDGE_TRY(!failed());
    // With no workspace, the nodes will take an input that has stored data for a constant.
    if (graph.StoredBytes(tensor).size != 0) NoteGuess();
    if (graph.IsVariable(tensor)) {
      MIDGE_TRY(graph.Admit(tensor));
    } else if (!graph.IsDefined(tensor)) {
      tensor.ref = NewBuffer(tensor.bytes());
      graph.Define(tensor);
    }
    Buffer* buffer = BufferOf(tensor.ref);
    if (buffer != nullptr && config.options.keep_inputs) buffer->last = UINT16_MAX;
    if (HasBit(config.options.bound_inputs, port)) {
      // A variable, or an input that is listed twice, gets its value by a copy.
      const Ref inside = tensor.ref;
      MIDGE_TRY(BindPort(tensor));
      if (tensor.ref != inside) MIDGE_TRY(EmitCopy(tensor.ref, inside, tensor.bytes()));
    }
    WritePort(port, tensor);
  }
  return sound();
}

MIDGE_NOINLINE bool Lowering::ClosePorts(Scope& graph) {
  const uint32_t first_port = model.Inputs(0).size();
  const Vector<int32_t> outputs = model.Outputs(0);
  MIDGE_TRY(Tick());
  for (uint32_t port = 0; port < outputs.size(); ++port) {
    Tensor tensor;
    if (!graph.ReadResult(outputs[port], tensor)) {
      MIDGE_TRY(Forgive());
      continue;
    }
    Touch(tensor.ref);
    if (HasBit(config.options.bound_outputs, port)) {
      const Ref inside = tensor.ref;
      MIDGE_TRY(BindPort(tensor));
      if (tensor.ref != inside) MIDGE_TRY(EmitCopy(inside, tensor.ref, tensor.bytes()));
    }
    WritePort(first_port + port, tensor);
  }
  return sound();
}

// Moves the tensor's buffer into the next space of the caller's. Where the buffer cannot move, the
// tensor's ref becomes that space, and the data must be copied.
bool Lowering::BindPort(Tensor& tensor) {
  MIDGE_TRY(Within(Reason::kTooManyBindings, bound_count_ + 1U, MIDGE_MAX_BOUND_TENSORS));
  const Ref place = MakeRef(kFirstBoundSpace + bound_count_++, 0);
  Buffer* buffer = BufferOf(tensor.ref);
  // An output that merely reshapes an input must leave the input where it is.
  if (buffer != nullptr && buffer->offset == 0 && (buffer->first != 0 || time_ == 0)) {
    buffer->bytes = 0;
    buffer->offset = static_cast<uint32_t>(place);
  } else {
    tensor.ref = place;
  }
  return true;
}

void Lowering::WritePort(uint32_t port, const Tensor& tensor) {
  if (!arena.building() || failed()) return;
  const auto* shape = reinterpret_cast<const uint8_t*>(tensor.shape.raw());
  const auto* plan = &arena.At<const uint8_t>(0);
  const bool adopted =
      reinterpret_cast<uintptr_t>(shape) - reinterpret_cast<uintptr_t>(plan) < arena.plan_bytes();
  Ref shape_ref = Ref::kAbsent;
  if (tensor.rank() != 0) {
    shape_ref = adopted ? arena.RefOf(shape) : MakeRef(kModelSpace, model.PositionOf(shape));
  }
  Port& stored = (&arena.At<Port>(sizeof(PlanHeader)))[port];
  stored.data = tensor.ref;
  stored.shape = shape_ref;
  stored.scale = tensor.scale;
  stored.zero_point = tensor.zero_point;
  stored.type = static_cast<uint8_t>(tensor.type);
  stored.unused[0] = stored.unused[1] = stored.unused[2] = 0;
  stored.bytes = tensor.bytes();
}

MIDGE_NOINLINE void Lowering::Finish() {
  subgraph = Step::kNoNode;
  const uint32_t activation_bytes = settings.extension != nullptr
                                        ? settings.extension->PlanActivations(*this)
                                        : arena.PlanActivations(planner());
  const uint32_t kernels = arena.StoreKernels();
  if (failed()) return;
  const uint32_t plan_bytes = RoundUp(arena.plan_bytes(), 8);
  const uint32_t state_offset = RoundUp(plan_bytes, kArenaAlignment);
  uint32_t total =
      Max(state_offset + state_bytes_ + activation_bytes, plan_bytes + arena.workspace_bytes());
  // A bound that is too large proves nothing: a plan may still be small.
  if (!arena.has_workspace() && total > kMaxOffset) {
    guessed_ = true;
    total = arena.workspace_bytes();
  }
  if (!Within(Reason::kArenaTooLarge, total, kMaxOffset)) return;

  const auto size = static_cast<uint32_t>(Min<size_t>(config.arena_size, kMaxOffset));
  if (guessed_) total = RoundUp(Max(total, size), 8) * 2;
  const auto slack =
      static_cast<uint32_t>(-reinterpret_cast<uintptr_t>(config.arena)) % kArenaAlignment;
  total += slack;
  if (total > config.arena_size) {
    const midge_arena_need need = arena.has_workspace() ? MIDGE_NEED_EXACT
                                  : guessed_            ? MIDGE_NEED_ESTIMATE
                                                        : MIDGE_NEED_BOUND;
    Fail(Reason::kArenaTooSmall, static_cast<int32_t>(total), static_cast<int32_t>(size), -1, need);
    return;
  }
  // An earlier mode ran out of room, so the total must have been above the size.
  if (!arena.building()) {
    Fail(Reason::kUnsteadySize);
    return;
  }

  auto& header = arena.At<PlanHeader>(0);
  header.kernels = kernels;
  header.state_bytes = state_bytes_;
  header.activation_bytes = activation_bytes;
  header.arena_bytes = total;
  header.bound_count = bound_count_;
  header.plan_bytes = plan_bytes;
  interpreter.spaces_[kStateSpace] = interpreter.spaces_[kPlanSpace] + state_offset;
  interpreter.spaces_[kActivationSpace] = interpreter.spaces_[kStateSpace] + state_bytes_;
  ResolveRefs();
}

// Replaces each buffer's number with its place.
void Lowering::ResolveRefs() {
  const auto resolve = [this](Ref& ref) {
    const Buffer* buffer = BufferOf(ref);
    if (buffer != nullptr) ref = PlaceOf(*buffer);
  };
  const auto& header = arena.At<PlanHeader>(0);
  Port* ports = &arena.At<Port>(sizeof header);
  for (uint32_t i = 0; i < uint32_t{header.input_count} + header.output_count; ++i) {
    resolve(ports[i].data);
  }
  for (uint32_t at = header.first_step; at != 0; at = arena.At<Step>(at).next) {
    Ref* operands = &arena.At<Ref>(at + uint32_t{sizeof(Step)});
    for (uint32_t i = 0; i < arena.At<Step>(at).operand_count; ++i) resolve(operands[i]);
  }
#if defined(MIDGE_HOST_TOOLS)
  for (uint32_t i = 0; i < arena.buffer_count(); ++i) {
    const Buffer& buffer = arena.buffers()[i];
    Record(&Recorder::OnBuffer,
           RecordedBuffer{i, buffer.bytes - Min<uint32_t>(buffer.bytes, settings.guard_bytes),
                          buffer.first, buffer.last, PlaceOf(buffer)});
  }
#endif
}

}  // namespace midge
