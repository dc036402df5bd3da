// Adds the processor's state to the record when it faults.
#include "diagnose/crash_record.h"

namespace midge::crash {
namespace {

[[maybe_unused]] MIDGE_NOINLINE void Copy(volatile uint32_t* to, const volatile uint32_t* from,
                                          uint32_t count) {
  while (count-- != 0) to[count] = from[count];
}

#if MIDGE_CORTEX_M

// Returns whether the core could write the exception frame.
MIDGE_INLINE bool SaveStatus(volatile Record& record, uint32_t frame) {
  record.cpu.context = core::Context();
#if MIDGE_HAS_THUMB1
  // These cores do not say, and a second fault would lock them up. So a frame counts only in the
  // same 16 MB as RAM that is known to be there.
  return frame != 0 &&
         ((frame ^ record.boot_stack) >> 24 == 0 || (frame ^ core::AddressOf(&record)) >> 24 == 0);
#else
  constexpr uintptr_t kCfsrAddress = 0xE000ED28, kSfsrAddress = 0xE000EDE4;
  // MUNSTKERR, MSTKERR, UNSTKERR, STKERR and STKOF.
  constexpr uint32_t kStackingErrors = 3 << 3 | 3 << 11 | 1 << 20;
  Copy(&record.cpu.status[kCfsr], &core::Register(kCfsrAddress), 5);
  if (MIDGE_CORTEX_M == 8) Copy(&record.cpu.status[kSfsr], &core::Register(kSfsrAddress), 2);
  return frame != 0 && (record.cpu.status[kCfsr] & kStackingErrors) == 0;
#endif
}

MIDGE_INLINE void SaveCpu(volatile Record& record, const uint32_t* frame, const uint32_t* others) {
  if (!SaveStatus(record, core::AddressOf(frame))) return;
  Copy(&record.cpu.registers[kR0], frame, 8);
  record.saved = Saved::kFrame;
  if (others == nullptr) return;
  Copy(&record.cpu.registers[kR4], others, 8);
  record.saved = Saved::kAllRegisters;
}

#elif MIDGE_RISCV

MIDGE_INLINE void SaveCpu(volatile Record& record, const uint32_t* stack, const uint32_t* others) {
  if (stack == nullptr && others == nullptr) return;
  record.cpu.status[kMcause] = core::Read<core::kMcause>();
  record.cpu.status[kMepc] = core::Read<core::kMepc>();
  record.cpu.status[kMtval] = core::Read<core::kMtval>();
  record.cpu.status[kMstatus] = core::Read<core::kMstatus>();
  record.saved = Saved::kFrame;
  if (others == nullptr) return;
  Copy(record.cpu.registers, others + 1, 31);
  record.saved = Saved::kAllRegisters;
}

#else

void SaveCpu(volatile Record& /*record*/, const uint32_t* /*stack*/, const uint32_t* /*others*/) {}

#endif

}  // namespace

// The first fault is the one to keep. `others` are the registers that the handler pushed, if any.
extern "C"
#if MIDGE_CORTEX_M || MIDGE_RISCV
    __attribute__((used))
#endif
    void
    midge_crash_capture(const void* stack, uint32_t link, const uint32_t* others) {
  volatile Record& record = TheRecord();
  if (record.magic != kLiveMagic) return;
  record.cpu.stack = core::AddressOf(stack);
  record.cpu.link = link;
  record.saved = Saved::kStatus;
  SaveCpu(record, static_cast<const uint32_t*>(stack), others);
  Seal(record);
}

}  // namespace midge::crash

void midge_crash_save(const void* stack, uint32_t link) {
  midge::crash::midge_crash_capture(stack, link, nullptr);
}

static_assert(offsetof(midge_crash_memory, record) == 320, "the handlers' stack ends there");

#if MIDGE_CORTEX_M

__attribute__((naked)) void midge_crash_handler() {
  __asm__(
      ".syntax unified\n"
      "cpsid i\n"  // A more urgent interrupt would overflow the stack that this takes.
      "mov r1, lr\n"
      "mov r0, sp\n"
      "lsls r2, r1, #29\n"  // Bit 2 of EXC_RETURN says which stack has the frame.
      "bpl 1f\n"
      "mrs r0, psp\n"
      "1:\n"
#if MIDGE_CORTEX_M == 8
      "movs r2, #0\n"
      "msr msplim, r2\n"
#endif
      "ldr r2, =midge_crash + 320\n"
      "mov sp, r2\n"
#if MIDGE_HAS_THUMB1
      "mov r2, r10\n"
      "mov r3, r11\n"
      "push {r2, r3}\n"
      "mov r2, r8\n"
      "mov r3, r9\n"
      "push {r2, r3}\n"
      "push {r4-r7}\n"
#else
      "push {r4-r11}\n"
#endif
      "mov r2, sp\n"
      "bl midge_crash_capture\n"
      "bl midge_crash_restart\n"
      ".ltorg");
}

__attribute__((weak, used)) void midge_crash_restart() {
  constexpr uintptr_t kAircr = 0xE000ED0C;
  constexpr uint32_t kKeyAndSystemReset = 0x05FA0004;
  for (;;) {
    __asm__ volatile("dsb" ::: "memory");
    midge::core::Register(kAircr) = kKeyAndSystemReset;
  }
}

#elif MIDGE_RISCV

// Both .insn lines swap a register with mscratch.
__attribute__((naked, aligned(4))) void midge_crash_handler() {
  __asm__(
      ".insn i 0x73, 1, sp, sp, 0x340\n"
      ".option push\n"
      ".option norelax\n"
      "la sp, midge_crash + 320 - 128\n"
      ".option pop\n"
      ".irp n, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
      "sw x\\n, 4 * \\n(sp)\n"
      ".endr\n"
#ifndef __riscv_32e
      ".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
      "sw x\\n, 4 * \\n(sp)\n"
      ".endr\n"
#endif
      ".insn i 0x73, 1, a0, sp, 0x340\n"
      "sw a0, 8(sp)\n"
      "mv a1, ra\n"
      "mv a2, sp\n"
      "call midge_crash_capture\n"
      "call midge_crash_restart");
}

// RISC-V has no standard way to reset.
__attribute__((weak, used)) void midge_crash_restart() {
  for (;;) __asm__ volatile("wfi");
}

#endif
