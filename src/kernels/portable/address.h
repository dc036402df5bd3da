// Addresses as integers, for strided loops: those step past both ends of their buffers, which a
// pointer may not do.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

namespace midge::portable {

// Hides how the address changes, or GCC gives each access a variable of its own and spills them.
MIDGE_INLINE void Step(uintptr_t& address, uintptr_t bytes) {
  address += bytes;
#if defined(__GNUC__)
  __asm__("" : "+r"(address));
#endif
}

}  // namespace midge::portable
