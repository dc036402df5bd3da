// Writes to a stimulus port of Arm's Instrumentation Trace Macrocell.
#include "diagnose/core.h"
#include "midge/log.h"

void midge_itm_sink(void* port, const char* line) {
  // These cores have no ITM, and fault at its address.
  if (MIDGE_RISCV || MIDGE_HAS_THUMB1) return;
  using midge::core::Register;
  constexpr uintptr_t kBlockBytes = 0x1000, kTraceEnable = 0xE00, kTraceControl = 0xE80;
  const auto address = reinterpret_cast<uintptr_t>(port);
  const uintptr_t itm = address - address % kBlockBytes;
  const uint32_t port_bit = uint32_t{1} << address / 4 % 32;
  for (; *line != '\0'; ++line) {
    // A port that is off never has room, and a debugger may turn it off at any time.
    do {
      if ((Register(itm + kTraceControl) & 1) == 0) return;
      if ((Register(itm + kTraceEnable) & port_bit) == 0) return;
    } while (Register(address) == 0);
    *static_cast<volatile char*>(port) = *line;
  }
}
