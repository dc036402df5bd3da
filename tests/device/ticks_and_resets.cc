// Counts its own resets in no-init RAM, and waits for some timer interrupts after each.
#include "board.h"
#include "timer.h"

namespace {

__attribute__((section(".noinit"))) uint32_t boots;  // The emulator's RAM starts as zeros.
volatile uint32_t ticks;

}  // namespace

void SysTick_Handler() { ticks = ticks + 1; }

int main() {
  board::PrintNumber(++boots);
  board::PrintNumber(ticks);
  board::StartTimer(1000);
  while (ticks < 3) {
  }
  board::StopTimer();
  if (boots < 3) board::Reset();
  return 0;
}
