// Copying and filling memory, with no reliance on the C library's speed.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// Goes upwards, so `to` may overlap `from` if it starts no later.
void CopyBytes(void* to, const void* from, uint32_t bytes);

// Repeats a word. `to` need not be aligned; the pattern then follows the address, so it must repeat
// at the element's size.
void FillBytes(void* to, uint32_t pattern, uint32_t bytes);

struct CopyParams {
  uint32_t bytes;
};

// Operands: source, destination.
Outcome Copy(Call& call);

struct FillParams {
  uint32_t bytes;
  uint32_t pattern;
};

// Operands: destination.
Outcome Fill(Call& call);

}  // namespace midge::portable
