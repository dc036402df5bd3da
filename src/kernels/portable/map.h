// Applies a function to each element. A function of bytes has only 256 results, so it can go
// through a table.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

inline constexpr uint32_t kTableBytes = 256;

// The range of every element-wise kernel is of elements, and is never empty.
template <typename T>
MIDGE_INLINE T* FirstInRange(const Call& call, uint32_t operand) {
  return call.operand<T>(operand) + call.begin;
}

MIDGE_INLINE uint32_t CountInRange(const Call& call) { return call.end - call.begin; }

// Goes upwards, and may work in place.
using MapFunction = void (*)(const void* params, const void* input, void* output, uint32_t begin,
                             uint32_t end);

// Operands: input, output, and scratch for a table, which may be absent. The table is filled anew
// in each invoke, so that it takes no lasting room.
Outcome Map(Call& call, MapFunction function);

// Each byte at its own index.
void FillWithIndices(uint8_t* table);

// Operands: input, output, and a table of kTableBytes that an input's bits index.
Outcome LookUp(Call& call);

}  // namespace midge::portable
