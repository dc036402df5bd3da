// The part of board support that every core shares. It calls nothing in the C library, so that a
// firmware's size beyond an empty one includes all the library code that it needs.
#include "board.h"

extern "C" {
extern uint32_t board_data_image[], board_data_start[], board_data_end[];
extern uint32_t board_bss_start[], board_bss_end[];
extern void (*const board_constructors_start[])();
extern void (*const board_constructors_end[])();
}

// C++ does not let a program call main() by name.
int FirmwareMain() asm("main");

namespace board {
namespace {

// From Arm's semihosting specification, which RISC-V adopts.
enum Operation : uintptr_t {
  kOpen = 0x01,
  kWriteString = 0x04,
  kWrite = 0x05,
  kRead = 0x06,
  kExitExtended = 0x20,
};
constexpr uintptr_t kModeReadBinary = 1, kModeWriteBinary = 5, kApplicationExit = 0x20026;

uintptr_t Semihost(Operation operation, const void* argument) {
#ifdef __riscv
  register uintptr_t result asm("a0") = operation;
  register const void* block asm("a1") = argument;
  // The three instructions must be uncompressed and lie in one page.
  asm volatile(
      ".balign 16\n.option push\n.option norvc\n"
      "slli x0, x0, 0x1f\nebreak\nsrai x0, x0, 7\n.option pop"
      : "+r"(result)
      : "r"(block)
      : "memory");
#else
  register uintptr_t result asm("r0") = operation;
  register const void* block asm("r1") = argument;
  asm volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
#endif
  return result;
}

uintptr_t Open(const char* name, uintptr_t mode) {
  uintptr_t length = 0;
  for (const volatile char* at = name; *at != '\0'; ++at) ++length;
  const uintptr_t block[] = {reinterpret_cast<uintptr_t>(name), mode, length};
  return Semihost(kOpen, block);
}

bool Transfer(Operation operation, uintptr_t handle, const void* data, size_t size) {
  const uintptr_t block[] = {handle, reinterpret_cast<uintptr_t>(data), size};
  return size == 0 || Semihost(operation, block) == 0;
}

void PrintDigit(uint32_t digit) {
  const char text[] = {"0123456789abcdef"[digit], '\0'};
  Print(text);
}

}  // namespace

void Print(const char* text) { Semihost(kWriteString, text); }

// By subtraction, because division is a library call on Armv6-M.
void PrintNumber(uint32_t number) {
  static const uint32_t kPowers[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                     10000,      1000,      100,      10};
  volatile uint32_t rest = number;
  for (const uint32_t power : kPowers) {
    uint32_t digit = 0;
    for (; rest >= power; ++digit) rest = rest - power;
    if (number >= power) PrintDigit(digit);
  }
  PrintDigit(rest);
}

void PrintHex(uint32_t number) {
  Print("0x");
  for (int shift = 28; shift >= 0; shift -= 4) PrintDigit(number >> shift & 15);
}

void Exit(int status) {
  const uintptr_t block[] = {kApplicationExit, static_cast<uintptr_t>(status)};
  for (;;) Semihost(kExitExtended, block);
}

void Reset() {
#ifdef __riscv
  constexpr uintptr_t kTestDevice = 0x100000;
  *reinterpret_cast<volatile uint32_t*>(kTestDevice) = 0x7777;
#else
  constexpr uintptr_t kAircr = 0xE000ED0C;
  constexpr uint32_t kKeyAndSystemReset = 0x05FA0004;
  asm volatile("dsb" ::: "memory");
  *reinterpret_cast<volatile uint32_t*>(kAircr) = kKeyAndSystemReset;
#endif
  for (;;) asm volatile("wfi");
}

File File::ForReading(const char* name) { return File(Open(name, kModeReadBinary)); }
File File::ForWriting(const char* name) { return File(Open(name, kModeWriteBinary)); }
bool File::Read(void* data, size_t size) const { return Transfer(kRead, handle_, data, size); }
bool File::Write(const void* data, size_t size) const {
  return Transfer(kWrite, handle_, data, size);
}

__attribute__((noreturn)) void RunMain() {
  const uint32_t* from = board_data_image;
  for (volatile uint32_t* to = board_data_start; to < board_data_end; ++to) *to = *from++;
  for (volatile uint32_t* to = board_bss_start; to < board_bss_end; ++to) *to = 0;
  for (const auto* run = board_constructors_start; run < board_constructors_end; ++run) (*run)();
  Exit(FirmwareMain());
}

}  // namespace board
