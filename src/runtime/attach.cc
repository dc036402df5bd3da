#include "runtime/attach.h"

#include "runtime/apart.h"

namespace midge {
namespace {

bool Holds(Memory memory, uint32_t needed, midge_status& failure) {
  const size_t bytes = memory.start != nullptr ? memory.bytes : 0;
  const auto misalignment =
      static_cast<int32_t>(reinterpret_cast<uintptr_t>(memory.start) % kArenaAlignment);
  if (bytes < needed) {
    failure = StatusOf(InvokeReason::kArenaTooSmall, static_cast<int32_t>(needed),
                       static_cast<int32_t>(bytes));
  } else if (misalignment != 0) {
    failure = StatusOf(InvokeReason::kArenaMisaligned, kArenaAlignment, misalignment);
  }
  return failure.code == MIDGE_OK;
}

uint8_t* Writable(const void* memory) { return static_cast<uint8_t*>(const_cast<void*>(memory)); }

MIDGE_INLINE void Place(midge_interpreter& interpreter, const PlanHeader& plan, const void* weights,
                        Memory arena, const Memory* state) {
  const uint32_t state_in_arena = state != nullptr ? 0 : plan.state_bytes;
  if (Holds(arena, state_in_arena + plan.activation_bytes, interpreter.failure_) &&
      (state == nullptr || Holds(*state, plan.state_bytes, interpreter.failure_))) {
    uint8_t** spaces = interpreter.spaces_;
    spaces[kModelSpace] = Writable(weights);
    spaces[kPlanSpace] = Writable(&plan);
    spaces[kStateSpace] = Writable(state != nullptr ? state->start : arena.start);
    // Only a model with no activations can have no arena, and it must still count as ready.
    spaces[kActivationSpace] =
        arena.start != nullptr ? Writable(arena.start) + state_in_arena : Writable(&plan);
  }
}

}  // namespace

midge_status Attach(midge_interpreter& interpreter, const PlanHeader& plan, const void* weights,
                    Memory arena, const Memory* state) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  Clear(interpreter);
  Place(interpreter, plan, weights, arena, state);
  return ResetAndLeave(interpreter);
}

midge_status AttachOnce(midge_interpreter& interpreter, const PlanHeader& plan, const void* weights,
                        Memory arena) {
  return SetUpOnce(interpreter, [&] {
    Clear(interpreter);
    Place(interpreter, plan, weights, arena, nullptr);
    return ResetAndLeave(interpreter);
  });
}

midge_status AttachRegions(midge_interpreter& interpreter, const PlanHeader& plan,
                           const void* weights, Memory arena, const midge_span* regions) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  Clear(interpreter);
  const auto& table = *reinterpret_cast<const RegionTable*>(Writable(&plan) + plan.regions);
  midge_status& failure = interpreter.failure_;
  failure = CheckApart(regions, table.count, {arena.start, plan.arena_bytes});
  for (uint32_t i = 0; i < table.count && failure.code == MIDGE_OK; ++i) {
    interpreter.spaces_[RegionSpace(i)] = Writable(regions[i].start);
    if (regions[i].bytes < table.bytes[i]) {
      failure = StatusOf(InvokeReason::kRegionTooSmall, static_cast<int32_t>(table.bytes[i]),
                         static_cast<int32_t>(regions[i].bytes));
      failure.detail = static_cast<uint8_t>(i);
    } else {
      Holds({regions[i].start, regions[i].bytes}, 0, failure);
    }
  }
  if (failure.code != MIDGE_OK) return RefuseAndLeave(interpreter);
  Place(interpreter, plan, weights, arena, nullptr);
  return ResetAndLeave(interpreter);
}

}  // namespace midge
