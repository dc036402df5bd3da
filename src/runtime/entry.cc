#include "runtime/entry.h"

#if defined(MIDGE_ATOMIC_SWAP)
// The firmware's own, for where masking interrupts is not enough or not allowed.
extern "C" uint32_t MIDGE_ATOMIC_SWAP(volatile uint32_t* word, uint32_t value);
#endif

// From GCC 12 on, -march=rv32imc leaves out the instructions for control registers.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__riscv_zicsr)
#define MIDGE_WITH_ZICSR(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop"
#else
#define MIDGE_WITH_ZICSR(text) text
#endif

namespace midge {
namespace {

uint32_t Swap(volatile uint32_t& word, uint32_t value) {
#if defined(MIDGE_ATOMIC_SWAP)
  return MIDGE_ATOMIC_SWAP(&word, value);
#elif defined(__ARM_ARCH_6M__) || defined(__ICCARM__)
  uint32_t mask;
  __asm volatile("mrs %0, PRIMASK\n cpsid i" : "=r"(mask) : : "memory");
  const uint32_t old = word;
  word = value;
  __asm volatile("msr PRIMASK, %0" : : "r"(mask) : "memory");
  return old;
#elif defined(__riscv) && !defined(__riscv_atomic)
  constexpr uintptr_t kInterruptsOn = 8;
  uintptr_t status;
  __asm__ volatile(MIDGE_WITH_ZICSR("csrrci %0, mstatus, %1")
                   : "=r"(status)
                   : "i"(kInterruptsOn)
                   : "memory");
  const uint32_t old = word;
  word = value;
  __asm__ volatile(MIDGE_WITH_ZICSR("csrs mstatus, %0") : : "r"(status & kInterruptsOn) : "memory");
  return old;
#else
  return __atomic_exchange_n(&word, value, __ATOMIC_ACQUIRE);
#endif
}

}  // namespace

bool TryEnter(volatile uint32_t& entry) { return Swap(entry, kEntered) != kEntered; }

void Leave(volatile uint32_t& entry) { Publish(entry, 0); }

}  // namespace midge
