// Reset and traps on a 32-bit RISC-V core in machine mode.
#include "board.h"

extern "C" {

__attribute__((used)) void StartFirmware() { board::RunMain(); }

__attribute__((used)) void ReportFault(uint32_t pc, uint32_t cause) {
  board::Print("processor fault at pc ");
  board::PrintHex(pc);
  board::Print(", mcause ");
  board::PrintHex(cause);
  board::Print("\n");
  board::Exit(board::kFaultStatus);
}

// QEMU starts at the first address of RAM. The C library keeps errno behind tp.
__attribute__((naked, section(".vectors"))) void Reset_Handler() {
  asm(".option push\n"
      ".option arch, +zicsr\n"
      "la sp, board_stack_top\n"
      "la tp, board_thread_data\n"
      "la t0, Trap_Handler\n"
      "csrw mtvec, t0\n"
      "tail StartFirmware\n"
      ".option pop");
}

// A firmware may replace it.
__attribute__((naked, weak, aligned(4))) void Trap_Handler() {
  asm(".option push\n"
      ".option arch, +zicsr\n"
      "la sp, board_fault_stack_top\n"
      "csrr a0, mepc\n"
      "csrr a1, mcause\n"
      "tail ReportFault\n"
      ".option pop");
}

}  // extern "C"
