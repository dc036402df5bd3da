#include "kernels/portable/stream.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "kernels/signal_operands.h"

namespace midge::portable {

using namespace signal_operand;

namespace {

// Drops the oldest bytes to make room for the fresh ones at the end.
MIDGE_NOINLINE void Push(uint8_t* history, uint32_t bytes, const uint8_t* fresh,
                         uint32_t fresh_bytes) {
  CopyBytes(history, history + fresh_bytes, bytes - fresh_bytes);
  CopyBytes(history + bytes - fresh_bytes, fresh, fresh_bytes);
}

int16_t Mix(int16_t a, int16_t b) {
  return static_cast<int16_t>(Clamp<int32_t>(a + b, INT16_MIN, INT16_MAX));
}
float Mix(float a, float b) { return a + b; }

template <typename T>
MIDGE_INLINE Outcome OverlapAdd(Call& call) {
  const auto& params = call.params<OverlapAddParams>();
  const T* input = call.operand<const T>(kInput);
  T* pending = call.operand<T>(kMemory);
  T* output = call.operand<T>(kOutput);
  for (uint32_t row = 0; row < params.rows; ++row, pending += params.size) {
    for (uint32_t frame = 0; frame < params.frames; ++frame) {
      // Nothing writes the last `step` pending elements, so they stay zero.
      for (uint32_t i = 0; i < params.size; ++i) {
        T* to = i < params.step ? output++ : &pending[i - params.step];
        *to = Mix(*input++, pending[i]);
      }
    }
  }
  return Outcome::kDone;
}

}  // namespace

Outcome Delay(Call& call) {
  const auto& params = call.params<DelayParams>();
  const auto* input = call.operand<const uint8_t>(kInput);
  auto* history = call.operand<uint8_t>(kMemory);
  auto* output = call.operand<uint8_t>(kOutput);
  const uint32_t bytes = 2 * params.samples;
  const uint32_t history_bytes = 2 * params.delay;
  const uint32_t held = Min(bytes, history_bytes);
  for (uint32_t row = 0; row < params.rows; ++row) {
    CopyBytes(output, history, held);
    CopyBytes(output + held, input, bytes - held);
    Push(history, history_bytes, input + bytes - held, held);
    input += bytes;
    output += bytes;
    history += history_bytes;
  }
  return Outcome::kDone;
}

Outcome Framer(Call& call) {
  const auto& params = call.params<FramerParams>();
  const auto* input = call.operand<const uint8_t>(kInput);
  auto* frames_seen = call.operand<uint32_t>(kMemory);
  auto* history = reinterpret_cast<uint8_t*>(frames_seen + 1);
  auto* output = call.operand<uint8_t>(kOutput);
  const uint32_t silent = params.silent_frames - *frames_seen;
  for (uint32_t row = 0; row < params.rows; ++row, history += 2 * params.history) {
    for (uint32_t frame = 0; frame < params.frames; ++frame) {
      Push(history, 2 * params.history, input, 2 * params.step);
      if (frame < silent) {
        FillBytes(output, 0, 2 * params.size);
      } else {
        CopyBytes(output, history, 2 * params.size);
      }
      input += 2 * params.step;
      output += 2 * params.size;
    }
  }
  *frames_seen += Min(silent, params.frames);
  *call.operand<bool>(kSecondOutput) = silent == 0;
  return Outcome::kDone;
}

Outcome Stacker(Call& call) {
  const auto& params = call.params<StackerParams>();
  const auto* input = call.operand<const uint8_t>(kInput);
  auto* wait = call.operand<uint32_t>(kMemory);
  auto* history = reinterpret_cast<uint8_t*>(wait + 1);
  uint8_t* last_stack = history + params.stack_bytes;
  if (*wait == 0) {
    // The first frame stands in for those before it.
    for (uint32_t at = 0; at < params.stack_bytes; at += params.frame_bytes) {
      CopyBytes(history + at, input, params.frame_bytes);
    }
    *wait = params.first_wait;
  }
  Push(history, params.stack_bytes, input, params.frame_bytes);
  const bool ready = --*wait == 0;
  if (ready) {
    CopyBytes(last_stack, history, params.stack_bytes);
    *wait = params.step;
  }
  CopyBytes(call.operand<uint8_t>(kOutput), last_stack, params.stack_bytes);
  *call.operand<bool>(kSecondOutput) = ready;
  return Outcome::kDone;
}

Outcome OverlapAddInt16(Call& call) { return OverlapAdd<int16_t>(call); }
Outcome OverlapAddFloat32(Call& call) { return OverlapAdd<float>(call); }

Outcome CircularBuffer(Call& call) {
  const auto& params = call.params<CircularBufferParams>();
  Push(call.operand<uint8_t>(1), params.bytes, call.operand<const uint8_t>(0), params.slot_bytes);
  uint32_t& calls = *call.operand<uint32_t>(2);
  if (++calls < params.period) return Outcome::kStop;
  calls = 0;
  return Outcome::kDone;
}

}  // namespace midge::portable
