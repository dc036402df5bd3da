#include "kernels/portable/jump.h"

namespace midge::portable {

Outcome Jump(Call& call) {
  const auto& params = call.params<JumpParams>();
  call.needed = static_cast<int32_t>(params.index);
  call.found = static_cast<int32_t>(params.link);
  return Outcome::kJump;
}

Outcome JumpUnless(Call& call) {
  return *call.operand<const uint8_t>(0) == 0 ? Jump(call) : Outcome::kDone;
}

Outcome JumpIfDone(Call& call) {
  uint8_t& done = *call.operand<uint8_t>(0);
  if (done != 0) return Jump(call);
  done = 1;
  return Outcome::kDone;
}

Outcome Repeat(Call& call) {
  const uint32_t limit = call.params<JumpParams>().max_turns;
  if (call.loop_turns == limit)
    return call.Fail(Outcome::kTooManyTurns, static_cast<int32_t>(limit), 0);
  ++call.loop_turns;
  return Jump(call);
}

}  // namespace midge::portable
