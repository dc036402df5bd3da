// The port for the emulated Cortex-M boards: what a TFLM application's platform code supplies.
#include "board.h"
#include "tensorflow/lite/micro/cortex_m_generic/debug_log_callback.h"
#include "tensorflow/lite/micro/micro_time.h"
#include "tensorflow/lite/micro/system_setup.h"

namespace {

struct SysTick {
  uint32_t control;
  uint32_t reload;
  uint32_t value;
};

constexpr uint32_t kLongestCount = 0xFFFFFF;

volatile SysTick& Timer() { return *reinterpret_cast<volatile SysTick*>(0xE000E010); }

}  // namespace

void tflite::InitializeTarget() {
  constexpr uint32_t kRunOnCoreClock = 5;
  RegisterDebugLogCallback(board::Print);
  Timer().reload = kLongestCount;
  Timer().value = 0;
  Timer().control = kRunOnCoreClock;
}

uint32_t tflite::ticks_per_second() { return 25000000; }

// The timer counts down in 24 bits, so this must be called at least once in each of its turns.
uint32_t tflite::GetCurrentTimeTicks() {
  static uint32_t ticks = 0;
  return ticks += (0 - Timer().value - ticks) & kLongestCount;
}

// What the C library expects of its start-up files.
extern "C" {

void* __dso_handle = nullptr;

void abort() { board::Exit(board::kFaultStatus); }

void* _sbrk(ptrdiff_t bytes) {
  static uint8_t* top = board_free_start;
  if (bytes > board_free_end - top) return reinterpret_cast<void*>(-1);
  top += bytes;
  return top - bytes;
}
}
