// Reads a word at an odd address, which only some cores allow, and then traps.
#include "board.h"

int main() {
  uint8_t* volatile odd = board_free_start + 1;
  board::PrintNumber(*reinterpret_cast<volatile uint32_t*>(odd) + 4000000010U);
  board::Print(" was read\n");
  __builtin_trap();
}
