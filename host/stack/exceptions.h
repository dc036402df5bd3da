// What interrupts and context switches put on a stack.
#pragma once

#include "stack/bound.h"
#include "stack/pointers.h"

namespace midge::host::stack {

// The handlers in a Cortex-M's vector table, apart from reset, each with how many vectors it has.
std::map<uint32_t, uint32_t> VectorHandlers(const Firmware& firmware);

// What the core itself pushes.
size_t ExceptionFrameBytes(const Firmware& firmware);

// What the RTOS adds to that on the stack of a task that it preempts.
size_t ContextBytes(const Firmware& firmware, Rtos rtos);

}  // namespace midge::host::stack
