// Applies a function to each element. A function of bytes has only 256 results, so it can go
// through a table.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

inline constexpr uint32_t kTableBytes = 256;

// The params of every element-wise kernel start with the number of elements, at least 1.
struct MapParams {
  uint32_t count;
};

// A step that has a table is ranged, in blocks of this many elements.
inline constexpr uint32_t kLookUpBlock = 64;
constexpr uint32_t LookUpBlocks(uint32_t count) { return (count - 1) / kLookUpBlock + 1; }

// Goes upwards, and may work in place.
using MapFunction = void (*)(const void* params, const void* input, void* output, uint32_t count);

// Operands: input, output, and scratch for a table, which may be absent. The table is filled anew
// in each invoke, so that it takes no lasting room.
Outcome Map(Call& call, MapFunction function);

// Each byte at its own index.
void FillWithIndices(uint8_t* table);

// Operands: input, output, and a table of kTableBytes that an input's bits index.
Outcome LookUp(Call& call);

}  // namespace midge::portable
