// What a firmware can ask of an emulated board. The start-up code calls main() and exits with its
// result.
#pragma once

#include <stddef.h>
#include <stdint.h>

// From the linker script.
extern "C" {
extern const uint32_t board_code_start[], board_code_end[];
extern uint32_t board_stack_limit[], board_stack_top[];
extern uint8_t board_free_start[], board_free_end[];  // The RAM that nothing else uses.
}

namespace board {

constexpr int kFaultStatus = 70;  // The exit status after a processor fault.

// These reach the host through semihosting.
void Print(const char* text);
void PrintNumber(uint32_t number);
void PrintHex(uint32_t number);
[[noreturn]] void Exit(int status);

// Resets the core and the devices. What lies in the section .noinit stays as it is.
[[noreturn]] void Reset();

// A file in the emulator's working folder. It stays open until the firmware exits.
class File {
 public:
  static File ForReading(const char* name);
  static File ForWriting(const char* name);

  // Both return false unless every byte was moved.
  bool Read(void* data, size_t size) const;
  bool Write(const void* data, size_t size) const;

 private:
  explicit File(uintptr_t handle) : handle_(handle) {}
  uintptr_t handle_;
};

__attribute__((always_inline)) inline uint32_t* StackPointer() {
  uint32_t* pointer;
#ifdef __riscv
  asm volatile("mv %0, sp" : "=r"(pointer));
#else
  asm volatile("mov %0, sp" : "=r"(pointer));
#endif
  return pointer;
}

// For the start-up code: initialises memory, runs constructors and main(), and exits. Only
// its definition is marked noreturn, because GCC would otherwise keep the caller's frame.
void RunMain();

}  // namespace board
