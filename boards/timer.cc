#include "timer.h"

namespace board {
namespace {

volatile uint32_t& Register(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

}  // namespace

#ifdef __riscv

namespace {

constexpr uintptr_t kTimeCompare = 0x02004000, kTime = 0x0200BFF8;
constexpr uint32_t kTimerEnable = 1u << 7, kInterruptEnable = 1u << 3, kVectored = 1;

uint32_t period;

void ScheduleTick() {
  const uint64_t next = (uint64_t{Register(kTime + 4)} << 32 | Register(kTime)) + period;
  Register(kTimeCompare + 4) = static_cast<uint32_t>(next >> 32);
  Register(kTimeCompare) = static_cast<uint32_t>(next);
}

extern "C" __attribute__((interrupt, used)) void TakeTimerInterrupt() {
  SysTick_Handler();
  ScheduleTick();
}

// Exceptions take the first entry, and the timer the eighth.
__attribute__((naked, aligned(64))) void Vectors() {
  asm(".option push\n.option norvc\n"
      ".rept 7\nj Trap_Handler\n.endr\n"
      "j TakeTimerInterrupt\n"
      ".option pop");
}

}  // namespace

void StartTimer(uint32_t period_ticks) {
  period = period_ticks;
  ScheduleTick();
  asm volatile(
      ".option push\n.option arch, +zicsr\n"
      "csrw mtvec, %0\ncsrs mie, %1\ncsrs mstatus, %2\n"
      ".option pop"
      :
      : "r"(reinterpret_cast<uintptr_t>(Vectors) | kVectored), "r"(kTimerEnable),
        "r"(kInterruptEnable)
      : "memory");
}

void StopTimer() {
  asm volatile(".option push\n.option arch, +zicsr\ncsrc mie, %0\n.option pop"
               :
               : "r"(kTimerEnable)
               : "memory");
}

#else

constexpr uintptr_t kControl = 0xE000E010, kReload = 0xE000E014, kCurrent = 0xE000E018;

void StartTimer(uint32_t period_ticks) {
  constexpr uint32_t kInterruptOnCoreClock = 7;
  Register(kReload) = period_ticks - 1;
  Register(kCurrent) = 0;
  Register(kControl) = kInterruptOnCoreClock;
}

void StopTimer() { Register(kControl) = 0; }

#endif

}  // namespace board
