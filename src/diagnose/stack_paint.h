// A stack as the whole words in it, and the paint that marks those not yet used.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/compiler.h"
#include "midge/stack.h"

// Unused stack belongs to no object.
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__i386__))
#define MIDGE_TOUCHES_UNUSED_STACK __attribute__((no_sanitize_address))
#else
#define MIDGE_TOUCHES_UNUSED_STACK
#endif

namespace midge {

// The calling function has nothing below this address.
MIDGE_INLINE uintptr_t StackFloor() {
  uintptr_t pointer;
#if defined(__GNUC__) && defined(__arm__)
  __asm__ volatile("mov %0, sp" : "=r"(pointer));
#elif defined(__GNUC__) && defined(__riscv)
  __asm__ volatile("mv %0, sp" : "=r"(pointer));
#elif defined(__GNUC__)
  pointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - 512;  // With any red zone.
#else
  volatile char local = 0;
  pointer = reinterpret_cast<uintptr_t>(&local) - 64;
#endif
  return pointer;
}

inline uintptr_t TopOf(const midge_stack& stack) {
  return reinterpret_cast<uintptr_t>(stack.limit) + stack.bytes;
}

inline bool Holds(const midge_stack& stack, uintptr_t pointer) {
  return TopOf(stack) - pointer <= stack.bytes;
}

// Renews the paint below the caller, in the fill that the stack has. It leaves alone a stack that
// shows no paint, and one that the caller does not run on.
void Repaint(const midge_stack& stack);

// Makes the watermark read at least `used` bytes again after Repaint.
void RestoreWatermark(const midge_stack& stack, size_t used);

}  // namespace midge
