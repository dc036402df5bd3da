// The services that a lowering gives its nodes: failures, memory and steps.
#include "runtime/lowering.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "runtime/resolver.h"

namespace midge {

Lowering::Lowering(midge_interpreter& interpreter_state, const midge_config& setup_config,
                   const Settings& setup_settings, uint32_t arena_bytes, Arena::Mode mode)
    : interpreter(interpreter_state),
      config(setup_config),
      settings(setup_settings),
      model(interpreter_state.spaces_[kModelSpace], interpreter_state.model_size_),
      arena(interpreter_state.spaces_[kPlanSpace], arena_bytes, mode) {}

bool Lowering::Fail(Reason reason, int32_t needed, int32_t found, int32_t tensor, uint32_t axis) {
  if (failed()) return false;
  midge_status& failure = interpreter.failure_;
  failure = StatusOf(reason, needed, found);
  if (subgraph != Step::kNoNode) failure.subgraph = subgraph;
  if (node != Step::kNoNode) failure.node = node;
  failure.tensor = tensor;
  failure.detail = static_cast<uint8_t>(axis);
  return false;
}

MIDGE_NOINLINE bool Lowering::Fail(Reason reason, int32_t needed, int32_t found) {
  return Fail(reason, needed, found, -1);
}

bool Lowering::sound() const { return !failed(); }

bool Lowering::Within(Reason reason, uint32_t found, uint32_t limit) {
  return found <= limit || Fail(reason, static_cast<int32_t>(limit), static_cast<int32_t>(found));
}

bool Lowering::AddWork(uint32_t amount) {
  work_ = AddBytes(work_, amount);
  return Within(Reason::kTooMuchWork, work_, kMaxWork);
}

bool Lowering::Forgive() {
  constexpr uint32_t kGuessPerNode = 1024;
  if (!guessed_ || model.damaged() || time_ > kMaxNodes || work_ > kMaxWork ||
      interpreter.failure_.code == MIDGE_MISSING_OPERATOR) {
    return false;
  }
  portable::FillBytes(&interpreter.failure_, 0, sizeof interpreter.failure_);
  arena.Allocate(kGuessPerNode, 4, false);
  return true;
}

bool Lowering::Tick() {
  if (time_ <= kMaxNodes) ++time_;
  return Within(Reason::kTooManyNodes, time_, kMaxNodes);
}

Ref Lowering::NewBuffer(uint32_t bytes, Space space) {
  const uint32_t number = arena.buffer_count();
  if (!Within(Reason::kTooManyBuffers, number + 1, kMaxBuffers) ||
      !Within(Reason::kArenaTooLarge, bytes, kMaxOffset - UINT8_MAX - kArenaAlignment)) {
    return Ref::kAbsent;
  }
  if (settings.extension != nullptr) settings.extension->BeforeMemory(*this, space, bytes);
  Buffer* buffer = arena.AddBuffer(RoundUp(bytes, kArenaAlignment) + settings.guard_bytes);
  if (buffer != nullptr) buffer->first = buffer->last = time_;
  Record(&Recorder::OnNewBuffer, number, bytes);
  return MakeRef(space, number);
}

Buffer* Lowering::BufferOf(Ref ref) const {
  const bool recorded =
      SpaceOf(ref) >= kVaryingSpace && arena.has_workspace() && !arena.exhausted();
  return recorded ? &arena.buffers()[OffsetOf(ref)] : nullptr;
}

uint32_t Lowering::Touch(Ref ref) {
  Buffer* buffer = BufferOf(ref);
  if (buffer == nullptr) return 0;
  buffer->last = Max(buffer->last, time_);
  return buffer->bytes;
}

Ref Lowering::NewState(uint32_t bytes) {
  if (settings.extension != nullptr) settings.extension->BeforeMemory(*this, kStateSpace, bytes);
  const Ref ref = MakeRef(kStateSpace, state_bytes_ & kMaxOffset);
  state_bytes_ = RoundUp(AddBytes(state_bytes_, bytes), kArenaAlignment);
  Record(&Recorder::OnMemory, ref, bytes);
  return ref;
}

bool Lowering::NewVariable(const Tensor& tensor, Ref& ref) {
  ref = NewState(tensor.bytes());
  if (tensor.type != Type::kInt8 || tensor.zero_point == 0) return true;
  const portable::FillParams zero{tensor.count,
                                  static_cast<uint8_t>(tensor.zero_point) * 0x01010101U};
  runs_on_reset = true;
  return Emit(MIDGE_KERNEL(portable::Fill), &zero, &ref, {sizeof zero, 1});
}

uint8_t* Lowering::NewTable(uint32_t bytes, uint32_t alignment, bool read_back, Ref& ref) {
  uint8_t* table = arena.Allocate(bytes, alignment, read_back);
  if (read_back) NoteGuess();
  ref = arena.RefOf(table);
  Record(&Recorder::OnMemory, ref, bytes);
  return table;
}

const uint8_t* Lowering::ConstantAt(Ref ref) const {
  const uint32_t space = SpaceOf(ref);
  if (space != kModelSpace && space != kPlanSpace) return nullptr;
  return interpreter.spaces_[space] + OffsetOf(ref);
}

bool Lowering::Emit(NamedKernel kernel, const void* params, const Ref* operands,
                    Node::StepSize size) {
  const uint32_t operand_bytes = size.operand_count * uint32_t{sizeof(Ref)};
  constexpr uint32_t kCyclesPerByte = 8;
  uint32_t bytes = 0;
  for (uint32_t i = 0; i < size.operand_count; ++i) bytes += Touch(operands[i]);
  if (pacing.unit_cycles == 0) {
    pacing.unit_cycles = bytes * kCyclesPerByte / Max<uint32_t>(units, 1) & Pacing::kMaxUnitCycles;
  }
  const uint16_t kernel_number = arena.AddKernel(kernel.function);
  auto* step = reinterpret_cast<Step*>(
      arena.Allocate(uint32_t{sizeof(Step)} + operand_bytes + size.params_bytes, 4, false));
  if (step != nullptr) {
    *step = {0, units, pacing, kernel_number, size.operand_count, subgraph, node};
    auto* tail = reinterpret_cast<uint8_t*>(step + 1);
    portable::CopyBytes(tail, operands, operand_bytes);
    portable::CopyBytes(tail + operand_bytes, params, size.params_bytes);
    uint32_t& link = runs_on_reset ? reset_link_ : step_link;
    link = arena.At<uint32_t>(link) = OffsetOf(arena.RefOf(step));
  }
#if defined(MIDGE_HOST_TOOLS)
  Record(&Recorder::OnStep,
         RecordedStep{subgraph, node == Step::kNoNode ? -1 : node, kernel.name,
                      Bytes{static_cast<const uint8_t*>(params), size.params_bytes}, operands,
                      size.operand_count, units, macs, time_, runs_on_reset});
  macs = 0;
#endif
  if (!runs_on_reset) ++step_count;
  units = 1;
  pacing = {};
  runs_on_reset = false;
  return AddWork(size.operand_count + 1U) && sound();
}

bool Lowering::EmitCopy(Ref from, Ref to, uint32_t bytes) {
  const portable::CopyParams params{bytes};
  const Ref operands[] = {from, to};
  return Emit(MIDGE_KERNEL(portable::Copy), &params, operands, {sizeof params, 2});
}

bool Lowering::Evaluate(Kernel kernel, const void* params, const Ref* operands) {
  if (failed()) return false;
  Call call;
  call.raw_params = params;
  call.operands = operands;
  call.spaces = interpreter.spaces_;
  call.begin = call.loop_turns = 0;
  call.end = units;
  call.needed = call.found = 0;
  units = 1;
  pacing = {};
  const Outcome outcome = kernel(call);
  return outcome == Outcome::kDone ||
         Fail(static_cast<Reason>(ReasonOf(outcome)), call.needed, call.found);
}

}  // namespace midge
