#include "midge/types.h"

// test_crash_cost.py generates these.
midge_status SetUp();
void StartRecording();
midge_status Invoke();

// Their bodies differ, so that no compiler or linker merges them.
extern "C" __attribute__((noinline)) void meter_begin() { asm volatile("" ::: "memory"); }
extern "C" __attribute__((noinline)) void meter_end() { asm volatile("nop" ::: "memory"); }

int main() {
  if (SetUp().code != MIDGE_OK) return 1;
  meter_begin();
  StartRecording();
  meter_end();
  meter_begin();
  const midge_status status = Invoke();
  meter_end();
  return status.code;
}
