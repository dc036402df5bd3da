// The few system registers and instructions that diagnosis needs, on each kind of core.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"
#include "runtime/interrupts.h"

#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define MIDGE_CORTEX_M __ARM_ARCH
#else
#define MIDGE_CORTEX_M 0
#endif

#if defined(__riscv) && __riscv_xlen == 32
#define MIDGE_RISCV 1
#else
#define MIDGE_RISCV 0
#endif

namespace midge::core {

MIDGE_INLINE uint32_t AddressOf(const volatile void* pointer) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}

MIDGE_INLINE volatile uint32_t& Register(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

#if MIDGE_CORTEX_M

// Tells an interrupt from the code that it interrupted.
MIDGE_INLINE uint32_t Context() {
  uint32_t number;
  __asm__ volatile("mrs %0, ipsr" : "=r"(number));
  return number;
}

MIDGE_INLINE void Synchronise() { __asm__ volatile("dsb\nisb" ::: "memory"); }

#elif MIDGE_RISCV

enum Csr : uint16_t { kMstatus = 0x300, kMepc = 0x341, kMcause = 0x342, kMtval = 0x343 };

template <Csr kNumber>
MIDGE_INLINE uint32_t Read() {
  uint32_t value;
  __asm__ volatile(MIDGE_WITH_ZICSR("csrr %0, %1") : "=r"(value) : "i"(kNumber));
  return value;
}

MIDGE_INLINE uint32_t Context() { return Read<kMstatus>(); }

#else

MIDGE_INLINE uint32_t Context() { return 0; }

#endif

}  // namespace midge::core
