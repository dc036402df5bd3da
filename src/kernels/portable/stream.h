// Kernels that remember the last stretch of a stream. Their state starts as zeros.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct DelayParams {
  uint32_t rows;
  uint32_t samples;
  uint32_t delay;
};

// Operands: input, `delay` samples of state for each row, output.
Outcome Delay(Call& call);

struct FramerParams {
  uint32_t rows;
  uint32_t frames;
  uint32_t size;
  uint32_t step;
  uint32_t history;        // The samples kept for each row, of which a frame is the oldest.
  uint32_t silent_frames;  // Those at the stream's start that lack samples, and come out as zeros.
};

// Operands: input, state (a word, then the rows' histories), output, whether every frame is whole.
Outcome Framer(Call& call);

struct StackerParams {
  uint32_t frame_bytes;
  uint32_t stack_bytes;
  uint32_t first_wait;  // Invokes until the first stack.
  uint32_t step;        // And between stacks.
};

// Operands: input, state (a word, then two stacks), the last whole stack, whether that is new.
Outcome Stacker(Call& call);

struct OverlapAddParams {
  uint32_t rows;
  uint32_t frames;
  uint32_t size;
  uint32_t step;
};

// Operands: input, `size` elements of state for each row, output.
Outcome OverlapAddInt16(Call& call);
Outcome OverlapAddFloat32(Call& call);

struct CircularBufferParams {
  uint32_t slot_bytes;
  uint32_t bytes;
  uint32_t period;  // The invoke stops here on all but the last of each `period` calls.
};

// Operands: input, the slots, a word of state.
Outcome CircularBuffer(Call& call);

}  // namespace midge::portable
