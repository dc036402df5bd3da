#include "runtime/entry.h"

#include "runtime/interrupts.h"

#if defined(MIDGE_ATOMIC_SWAP)
// The firmware's own, for where masking interrupts is not enough or not allowed.
extern "C" uint32_t MIDGE_ATOMIC_SWAP(volatile uint32_t* word, uint32_t value);
#endif

namespace midge {
namespace {

uint32_t Swap(volatile uint32_t& word, uint32_t value) {
#if defined(MIDGE_ATOMIC_SWAP)
  return MIDGE_ATOMIC_SWAP(&word, value);
#elif defined(__ARM_ARCH_6M__) || defined(__ICCARM__) || \
    (defined(__riscv) && !defined(__riscv_atomic))
  const InterruptsMasked masked;
  const uint32_t old = word;
  word = value;
  return old;
#else
  return __atomic_exchange_n(&word, value, __ATOMIC_ACQUIRE);
#endif
}

}  // namespace

bool TryEnter(volatile uint32_t& entry) { return Swap(entry, kEntered) != kEntered; }

void Leave(volatile uint32_t& entry) { Publish(entry, 0); }

}  // namespace midge
