// Masks the interrupts of one Cortex-M or RISC-V core. The caller must be privileged.
#pragma once

#include <stdint.h>

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define MIDGE_CORTEX_M 1
#elif defined(__riscv) && !defined(__unix__)
#define MIDGE_RISCV_MACHINE_MODE 1
#endif

namespace midge::service {

#if defined(MIDGE_CORTEX_M)

inline uint32_t MaskInterrupts() {
  uint32_t mask;
  __asm volatile("mrs %0, PRIMASK\n cpsid i" : "=r"(mask) : : "memory");
  return mask;
}

inline void RestoreInterrupts(uint32_t mask) {
  __asm volatile("msr PRIMASK, %0" : : "r"(mask) : "memory");
}

inline bool InInterrupt() {
  uint32_t exception;
  __asm volatile("mrs %0, IPSR" : "=r"(exception));
  return exception != 0;
}

#elif defined(MIDGE_RISCV_MACHINE_MODE)

// These work on mstatus.MIE. They are spelled out so that -march need not name Zicsr.
inline constexpr uintptr_t kInterruptsEnabled = 8;

inline uint32_t MaskInterrupts() {
  uintptr_t status;
  __asm volatile(".insn i 0x73, 7, %0, x8, 0x300" : "=r"(status) : : "memory");  // csrrci
  return (status & kInterruptsEnabled) != 0 ? kInterruptsEnabled : 0;
}

inline void RestoreInterrupts(uint32_t mask) {
  __asm volatile(".insn i 0x73, 2, x0, %0, 0x300" : : "r"(mask) : "memory");  // csrs
}

// A trap masks interrupts. Under a kernel, nothing else that may call it does.
inline bool InInterrupt() {
  uintptr_t status;
  __asm volatile(".insn i 0x73, 2, %0, x0, 0x300" : "=r"(status));  // csrr
  return (status & kInterruptsEnabled) == 0;
}

#endif

}  // namespace midge::service
