// Reset and faults on every Cortex-M. A firmware replaces a handler by defining its CMSIS name.
#include "board.h"

namespace {

volatile uint32_t& SystemRegister(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

[[maybe_unused]] constexpr uintptr_t kCcr = 0xE000ED14, kCfsr = 0xE000ED28, kCpacr = 0xE000ED88;

}  // namespace

extern "C" {

void Reset_Handler() {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  constexpr uint32_t kFullAccessToCp10AndCp11 = 0xFu << 20;
  SystemRegister(kCpacr) = kFullAccessToCp10AndCp11;
#endif
#ifndef __ARM_FEATURE_UNALIGNED
  // Armv6-M code runs on an emulated Cortex-M3, which would forgive what the real core traps.
  constexpr uint32_t kUnalignedTrap = 1u << 3;
  SystemRegister(kCcr) = SystemRegister(kCcr) | kUnalignedTrap;
#endif
#ifdef __ARM_FEATURE_MVE
  constexpr uint32_t kLowOverheadBranches = 1u << 19;
  SystemRegister(kCcr) = SystemRegister(kCcr) | kLowOverheadBranches;
#endif
  asm volatile("dsb\nisb" ::: "memory");
  board::RunMain();
}

__attribute__((used)) void ReportFault(const uint32_t* frame) {
  constexpr int kStackedPc = 6;
  const bool frame_is_valid = frame >= board_stack_limit && frame + kStackedPc < board_stack_top;
  board::Print("processor fault at pc ");
  board::PrintHex(frame_is_valid ? frame[kStackedPc] : 0);
  board::Print(", CFSR ");
  board::PrintHex(SystemRegister(kCfsr));
  board::Print("\n");
  board::Exit(board::kFaultStatus);
}

// Takes a fresh stack, in case the old one overflowed.
__attribute__((naked)) void Default_Handler() {
  asm("mov r0, sp\n"
      "ldr r1, =board_fault_stack_top\n"
      "mov sp, r1\n"
      "bl ReportFault\n"
      ".ltorg");
}

#define BOARD_HANDLER(name) void name() __attribute__((weak, nothrow, alias("Default_Handler")))
BOARD_HANDLER(NMI_Handler);
BOARD_HANDLER(HardFault_Handler);
BOARD_HANDLER(MemManage_Handler);
BOARD_HANDLER(BusFault_Handler);
BOARD_HANDLER(UsageFault_Handler);
BOARD_HANDLER(SecureFault_Handler);
BOARD_HANDLER(SVC_Handler);
BOARD_HANDLER(DebugMon_Handler);
BOARD_HANDLER(PendSV_Handler);
BOARD_HANDLER(SysTick_Handler);

struct VectorTable {
  uint32_t* initial_stack;
  void (*handlers[15])();
};

__attribute__((section(".vectors"), used)) extern const VectorTable board_vectors = {
    board_stack_top,
    {Reset_Handler, NMI_Handler, HardFault_Handler, MemManage_Handler, BusFault_Handler,
     UsageFault_Handler, SecureFault_Handler, nullptr, nullptr, nullptr, SVC_Handler,
     DebugMon_Handler, nullptr, PendSV_Handler, SysTick_Handler}};

}  // extern "C"
