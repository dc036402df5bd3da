// A word that lets one task or interrupt in at a time, and turns the others away at once.
#pragma once

#include <stdint.h>

namespace midge {

// Any other value is free, so that an object which was never zeroed can still be set up.
inline constexpr uint32_t kEntered = 0xB5B5B5B5;

bool TryEnter(volatile uint32_t& entry);

// Whoever reads the value with Acquire also sees all that was written before it.
inline void Publish(volatile uint32_t& word, uint32_t value) {
#if defined(__GNUC__)
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
#else
  word = value;
#endif
}

inline uint32_t Acquire(const volatile uint32_t& word) {
#if defined(__GNUC__)
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
#else
  return word;
#endif
}

inline void Leave(volatile uint32_t& entry) { Publish(entry, 0); }

}  // namespace midge
