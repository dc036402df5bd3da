// The two tables of the int16 SOFTMAX, in Q0.15. TFLM fills them during set-up; here they lie in
// flash.
#pragma once

#include <stdint.h>

namespace midge::portable {

struct SoftmaxTable {
  static constexpr int32_t kSteps = 512;
  int16_t values[kSteps + 1];
};

// e^x from -10 to 0.
extern const SoftmaxTable kExpTable;
// An entry of 1 / (1 + x) from 0 to 1. A row needs only two, so they are not stored whole.
int32_t ReciprocalEntry(uint32_t index);

}  // namespace midge::portable
