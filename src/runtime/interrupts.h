// Masks the interrupts of one Cortex-M or RISC-V core.
#pragma once

#include <stdint.h>

// From GCC 12 on, -march=rv32imc leaves out the instructions for control registers.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__riscv_zicsr)
#define MIDGE_WITH_ZICSR(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop"
#else
#define MIDGE_WITH_ZICSR(text) text
#endif

namespace midge {

#if (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M') || defined(__ICCARM__)

// It does nothing in an unprivileged task.
class InterruptsMasked {
 public:
  InterruptsMasked() { __asm volatile("mrs %0, PRIMASK\n cpsid i" : "=r"(before_) : : "memory"); }
  ~InterruptsMasked() { __asm volatile("msr PRIMASK, %0" : : "r"(before_) : "memory"); }

 private:
  uint32_t before_;
};

#elif defined(__riscv) && !defined(__riscv_atomic)

// It needs machine mode. A core with atomic instructions may well run its tasks in another.
class InterruptsMasked {
 public:
  InterruptsMasked() {
    __asm__ volatile(MIDGE_WITH_ZICSR("csrrci %0, mstatus, %1")
                     : "=r"(before_)
                     : "i"(kInterruptsOn)
                     : "memory");
  }
  ~InterruptsMasked() {
    __asm__ volatile(MIDGE_WITH_ZICSR("csrs mstatus, %0")
                     :
                     : "r"(before_ & kInterruptsOn)
                     : "memory");
  }

 private:
  static constexpr uintptr_t kInterruptsOn = 8;
  uintptr_t before_;
};

#else

// Elsewhere atomic instructions must be enough.
class [[maybe_unused]] InterruptsMasked {};

#endif

}  // namespace midge
