// The known bytes on either side of a buffer, which starts at a multiple of 16.
#pragma once

#include <stdint.h>

#include "runtime/buffer_map.h"

namespace midge {

struct Guarded {
  // The size of one guard, with the padding.
  [[nodiscard]] uint32_t GuardBytes(bool past) const {
    return kGuardBytes + (past ? -bytes % 16 : 0);
  }

  uint8_t* data;
  uint32_t bytes;
};

// The changed bytes of one guard, by their distance from the buffer: 1 is next to it, 0 is none.
struct Breach {
  uint32_t nearest;
  uint32_t furthest;
};

// These run for each buffer after each step, and a compiler passes a struct through memory.
void PaintGuards(uint8_t* data, uint32_t bytes);
bool GuardsAreIntact(const uint8_t* data, uint32_t bytes);
MIDGE_INLINE void PaintGuards(Guarded buffer) { PaintGuards(buffer.data, buffer.bytes); }

Breach FindBreach(Guarded buffer, bool past);

}  // namespace midge
