// A periodic interrupt, on every board.
#pragma once

#include <stdint.h>

// The firmware defines this. It has its CMSIS name on RISC-V too.
extern "C" void SysTick_Handler();

namespace board {

// A tick is the board's: 20 to 32 MHz on Arm, where the period is below 2^24, and 10 MHz on RISC-V.
// The emulator counts them in the host's time, not by instructions.
void StartTimer(uint32_t period_ticks);
void StopTimer();

}  // namespace board
