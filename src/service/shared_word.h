// Words that a writer and a reader share without locks. They are only ever loaded and stored, which
// every core does in one piece, and all sides see those in the same order.
#pragma once

#include <stdint.h>

namespace midge::service {

// No access to memory moves across it, in the compiler or in the core.
inline void Fence() {
#if defined(__GNUC__)
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#else
  __asm volatile("dmb" : : : "memory");
#endif
}

// Where a core has no atomic instructions, some compilers turn these built-ins into library calls.
#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2

inline uint32_t Load(const volatile uint32_t& word) {
  return __atomic_load_n(&word, __ATOMIC_SEQ_CST);
}
inline void Store(volatile uint32_t& word, uint32_t value) {
  __atomic_store_n(&word, value, __ATOMIC_SEQ_CST);
}

#else

inline uint32_t Load(const volatile uint32_t& word) {
  const uint32_t value = word;
  Fence();
  return value;
}
inline void Store(volatile uint32_t& word, uint32_t value) {
  Fence();
  word = value;
  Fence();
}

#endif

}  // namespace midge::service
