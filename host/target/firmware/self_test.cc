#include "self_test.h"

#include <string.h>

#include "program.h"
#include "self_test_data.h"

namespace self_test {
namespace {

using Print = void (*)(const char*);
using Timer = uint32_t (*)();

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && __ARM_ARCH_ISA_THUMB >= 2
volatile uint32_t& SystemRegister(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

Timer StartOwnTimer() {
  constexpr uintptr_t kDemcr = 0xE000EDFC, kDwtControl = 0xE0001000, kDwtCycles = 0xE0001004;
  constexpr uintptr_t kDwtLock = 0xE0001FB0;
  constexpr uint32_t kTraceEnable = 1U << 24, kCountEnable = 1, kUnlock = 0xC5ACCE55;
  SystemRegister(kDemcr) = SystemRegister(kDemcr) | kTraceEnable;
  SystemRegister(kDwtLock) = kUnlock;  // A Cortex-M7 ignores the next write without this.
  SystemRegister(kDwtControl) = SystemRegister(kDwtControl) | kCountEnable;
  return []() -> uint32_t { return SystemRegister(kDwtCycles); };
}
#else
Timer StartOwnTimer() {
  return []() -> uint32_t { return 0; };
}
#endif

void PrintLine(Print print, const char* before, uint32_t number, const char* after = "") {
  char digits[11] = {};
  char* first = &digits[10];
  do {
    *--first = static_cast<char>('0' + number % 10);
  } while ((number /= 10) != 0);
  print(before);
  print(first);
  print(after);
  print("\n");
}

void SetInputs() {
  const uint8_t* from = kInputs;
  midge_tensor input;
  for (size_t k = 0; (input = program::Input(k)).data != nullptr; ++k, from += input.bytes) {
    memcpy(input.data, from, input.bytes);
  }
}

float FloatAt(const void* bytes, size_t index) {
  float value;
  memcpy(&value, static_cast<const uint8_t*>(bytes) + index * sizeof value, sizeof value);
  return value;
}

float Magnitude(float value) { return value < 0 ? -value : value; }
bool IsFinite(float value) { return value * 0 == 0; }
bool IsNan(float value) { return !(value <= 0) && !(value > 0); }

// Floats may differ by 1e-4 of the largest expected one; all else must be equal.
bool Matches(const midge_tensor& output, const uint8_t* expected) {
  if (output.type != MIDGE_FLOAT32) return memcmp(output.data, expected, output.bytes) == 0;
  const size_t count = output.bytes / sizeof(float);
  float largest = 0;
  for (size_t i = 0; i < count; ++i) {
    const float magnitude = Magnitude(FloatAt(expected, i));
    if (IsFinite(magnitude) && magnitude > largest) largest = magnitude;
  }
  for (size_t i = 0; i < count; ++i) {
    const float found = FloatAt(output.data, i), wanted = FloatAt(expected, i);
    const bool same = found == wanted || (IsNan(found) && IsNan(wanted));
    if (!same && !(Magnitude(found - wanted) <= 1e-4F * largest)) return false;
  }
  return true;
}

bool Succeeded(Print print, const midge_status& status) {
  if (status.code != MIDGE_OK) PrintLine(print, "FAIL: midge_code ", status.code);
  return status.code == MIDGE_OK;
}

bool OutputsMatch(Print print) {
  const uint8_t* expected = kExpected;
  midge_tensor output;
  for (uint32_t k = 0; (output = program::Output(k)).data != nullptr; ++k) {
    if (!Matches(output, expected)) {
      PrintLine(print, "FAIL: output ", k, " differs from the host's");
      return false;
    }
    expected += output.bytes;
  }
  return true;
}

struct Stopwatch {
  static bool Before(void* context, const midge_step* /*step*/) {
    auto* watch = static_cast<Stopwatch*>(context);
    watch->start = watch->timer();
    return true;
  }
  static void After(void* context, const midge_step* step) {
    const auto* watch = static_cast<Stopwatch*>(context);
    step_ticks[step->index] += watch->timer() - watch->start;
  }

  Timer timer;
  uint32_t start;
};

bool Run(Print print, Timer timer) {
  uint32_t start = timer();
  const midge_status set_up = program::SetUp(config);
  const uint32_t set_up_ticks = timer() - start;
  if (!Succeeded(print, set_up)) return false;

  SetInputs();
  start = timer();
  const midge_status invoked = program::Invoke();
  const uint32_t invoke_ticks = timer() - start;
  if (!Succeeded(print, invoked) || !OutputsMatch(print)) return false;
  if (invoke_ticks == 0) {
    print("The timer did not advance; pass one to midge_self_test().\n");
    return true;
  }

  // A second set-up puts any state back as it was.
  if (!Succeeded(print, program::SetUp(config))) return false;
  SetInputs();
  memset(step_ticks, 0, kStepCount * sizeof(uint32_t));
  Stopwatch watch = {timer, 0};
  const midge_observer observer = {Stopwatch::Before, Stopwatch::After, &watch};
  if (!Succeeded(print, program::InvokeObserved(observer))) return false;
  for (uint32_t step = 0; step < kStepCount; ++step) {
    print(kStepNames[step]);
    PrintLine(print, ": ", step_ticks[step]);
  }
  PrintLine(print, "set-up: ", set_up_ticks);
  PrintLine(print, "invoke: ", invoke_ticks);
  return true;
}

}  // namespace
}  // namespace self_test

int midge_self_test(void (*print)(const char* text), uint32_t (*timer)(void)) {
  if (!self_test::Run(print, timer != nullptr ? timer : self_test::StartOwnTimer())) return 1;
  print("PASS\n");
  return 0;
}
