// Kernels that remember the last stretch of a stream. Their state starts as zeros.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct DelayParams {
  uint32_t rows;
  uint32_t samples;
  uint32_t delay;
};

// Its memory is `delay` samples for each row.
Outcome Delay(Call& call);

struct FramerParams {
  uint32_t rows;
  uint32_t frames;
  uint32_t size;
  uint32_t step;
  uint32_t history;        // The samples kept for each row, of which a frame is the oldest.
  uint32_t silent_frames;  // Those at the stream's start that lack samples, and come out as zeros.
};

// Its memory is a word and the rows' histories. The second output says that every frame is whole.
Outcome Framer(Call& call);

struct StackerParams {
  uint32_t frame_bytes;
  uint32_t stack_bytes;
  uint32_t first_wait;  // Invokes until the first stack.
  uint32_t step;        // And between stacks.
};

// Its memory is a word and two stacks. It gives the last whole stack, and whether that is new.
Outcome Stacker(Call& call);

struct OverlapAddParams {
  uint32_t rows;
  uint32_t frames;
  uint32_t size;
  uint32_t step;
};

// Their memory is `size` elements for each row.
Outcome OverlapAddInt16(Call& call);
Outcome OverlapAddFloat32(Call& call);

struct CircularBufferParams {
  uint32_t slot_bytes;
  uint32_t bytes;
  uint32_t period;  // The invoke stops here on all but the last of each `period` calls.
};

// Its operands are its own: the input, the slots, a word of state.
Outcome CircularBuffer(Call& call);

}  // namespace midge::portable
