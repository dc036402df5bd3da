#include "kernels/dsp/fast_scale.h"

namespace midge::dsp {

void ClampBytes(int8_t* values, uint32_t count, int32_t low, int32_t high) {
  if (low == INT8_MIN && high == INT8_MAX) return;
  const int32_t lows = AllBytes(low);
  const int32_t highs = AllBytes(high);
  for (; count >= 4; count -= 4, values += 4) {
    StoreWord(values, MinBytes(MaxBytes(LoadWord(values), lows), highs));
  }
  for (; count != 0; --count, ++values) {
    *values = static_cast<int8_t>(MinBytes(MaxBytes(*values, lows), highs));
  }
}

}  // namespace midge::dsp
