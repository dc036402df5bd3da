// A word that lets one task or interrupt in at a time, and turns the others away at once.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

// On a core with no atomic swap, Clang calls a library even for an atomic load or store.
#if defined(__clang__) && __CLANG_ATOMIC_INT_LOCK_FREE != 2
#define MIDGE_ATOMICS_ARE_CALLS 1
#else
#define MIDGE_ATOMICS_ARE_CALLS 0
#endif

namespace midge {

// Any other value is free, so that an object which was never zeroed can still be set up.
inline constexpr uint32_t kEntered = 0xB5B5B5B5;

bool TryEnter(volatile uint32_t& entry);

// Whoever reads the value with Acquire also sees all that was written before it.
inline void Publish(volatile uint32_t& word, uint32_t value) {
#if MIDGE_ATOMICS_ARE_CALLS
  __atomic_thread_fence(__ATOMIC_RELEASE);
  word = value;
#elif defined(__GNUC__)
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
#else
  word = value;
#endif
}

inline uint32_t Acquire(const volatile uint32_t& word) {
#if MIDGE_ATOMICS_ARE_CALLS
  const uint32_t value = word;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return value;
#elif defined(__GNUC__)
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
#else
  return word;
#endif
}

void Leave(volatile uint32_t& entry);

// Leaves once a function's result is built, which saves the stack a copy of that.
class LeaveOnReturn {
 public:
  explicit LeaveOnReturn(volatile uint32_t& entry) : entry_(entry) {}
  LeaveOnReturn(const LeaveOnReturn&) = delete;
  LeaveOnReturn& operator=(const LeaveOnReturn&) = delete;
  MIDGE_INLINE ~LeaveOnReturn() { Leave(entry_); }

 private:
  volatile uint32_t& entry_;
};

}  // namespace midge
