// All that a firmware adds to have a crash record.
#include "board.h"
#include "diagnose/cost/subject.h"
#include "midge/crash.h"

MIDGE_NO_INIT midge_crash_memory midge_crash;
MIDGE_CRASH_HANDLER(HardFault_Handler)

void StartRecording() {
  if (midge_crash_recover()) {
    midge_crash_print([](void*, const char* line) { board::Print(line); }, nullptr);
  }
  midge_crash_begin(board_code_start, board_code_end);
  Attach(midge_crash_monitor(0));
}
