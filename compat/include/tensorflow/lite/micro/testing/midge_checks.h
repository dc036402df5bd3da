// What both test headers share. Messages are printed even where error strings are stripped.
#pragma once

#include <string.h>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/system_setup.h"

namespace micro_test {

struct Tally {
  int passed;
  int failed;
  bool failing;
  bool fatal;
};

inline Tally& tally() {
  static Tally counts;
  return counts;
}

inline bool Check(bool holds, bool fatal, const char* text, const char* file, int line) {
  if (holds) return true;
  (MicroPrintf)("%s failed at %s:%d", text, file, line);
  tally().failing = true;
  tally().fatal |= fatal;
  return false;
}

inline bool BeginTest(const char* name) {
  (MicroPrintf)("Testing %s", name);
  tally().failing = tally().fatal = false;
  return true;
}

inline bool EndTest() {
  ++(tally().failing ? tally().failed : tally().passed);
  return false;
}

// Scripts look for the last line.
inline TfLiteStatus Summarize() {
  const bool passed = tally().failed == 0 && !tally().failing;
  (MicroPrintf)("%d/%d tests passed", tally().passed, tally().passed + tally().failed);
  (MicroPrintf)(passed ? "~~~ALL TESTS PASSED~~~\n" : "~~~SOME TESTS FAILED~~~\n");
  return passed ? kTfLiteOk : kTfLiteError;
}

// Two NaNs are near.
template <typename A, typename B, typename Bound>
bool Near(A a, B b, Bound bound) {
  return a == b || (a != a && b != b) || (a > b ? a - b : b - a) <= bound;
}

inline bool AlmostEqual(float a, float b) { return Near(a, b, (a < 0 ? -a : a) * 4.8e-7F); }

}  // namespace micro_test

#define MIDGE_EXPECT(condition) \
  ::micro_test::Check(static_cast<bool>(condition), false, #condition, __FILE__, __LINE__)
#define MIDGE_REQUIRE(condition, leave)                                                          \
  if (::micro_test::Check(static_cast<bool>(condition), true, #condition, __FILE__, __LINE__)) { \
  } else                                                                                         \
    leave
