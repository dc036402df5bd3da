#include "diagnose/checked/compiled_start.h"

#include "diagnose/checked/checker.h"

namespace midge {
namespace {

midge_status AttachAndLeave(midge_interpreter& interpreter, const PlanHeader& plan,
                            const void* weights, Memory arena, const Memory* state) {
  const auto* plan_bytes = reinterpret_cast<const uint8_t*>(&plan);
  const uint32_t room =
      reinterpret_cast<const BufferMap*>(plan_bytes + plan.buffer_map)->checker_bytes;
  const Memory own = state != nullptr ? *state : arena;
  const size_t needed = room + plan.state_bytes + (state != nullptr ? 0 : plan.activation_bytes);
  const size_t found = own.start != nullptr ? own.bytes : 0;
  return Checker::SetUpAndLeave(interpreter, state != nullptr, [&](midge_interpreter& made) {
    if (found < needed) {
      return made.failure_ = StatusOf(InvokeReason::kArenaTooSmall, static_cast<int32_t>(needed),
                                      static_cast<int32_t>(found));
    }
    const Memory rest = {static_cast<uint8_t*>(own.start) + room, own.bytes - room};
    return state != nullptr ? Attach(made, plan, weights, arena, &rest)
                            : Attach(made, plan, weights, rest);
  });
}

}  // namespace

midge_status AttachChecked(midge_interpreter& interpreter, const PlanHeader& plan,
                           const void* weights, Memory arena, const Memory* state) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  return AttachAndLeave(interpreter, plan, weights, arena, state);
}

midge_status AttachCheckedOnce(midge_interpreter& interpreter, const PlanHeader& plan,
                               const void* weights, Memory arena) {
  return SetUpOnce(interpreter,
                   [&] { return AttachAndLeave(interpreter, plan, weights, arena, nullptr); });
}

}  // namespace midge
