#include "kernels/dsp/lane_sums.h"

#include "kernels/dsp/simd.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {

void AddLanes(const int8_t* first, uint32_t count, uint32_t step, int32_t (&sums)[4]) {
  // This many int8 values fit a halfword.
  constexpr uint32_t kChunk = 256;
  // An address, because it ends up a step past the values.
  auto next = reinterpret_cast<uintptr_t>(first);
  const auto load = [&next](uint32_t offset) {
    return LoadWord(reinterpret_cast<const void*>(next + offset));
  };
  while (count != 0) {
    const uint32_t chunk = Min(count, kChunk);
    count -= chunk;
    int32_t even = 0;
    int32_t odd = 0;
    if (chunk % 2 != 0) {
      even = Sxtb16(load(0));
      odd = Sxtb16Ror8(load(0));
      next += step;
    }
    if (uint32_t pairs = chunk / 2; pairs != 0) {
      do {
        const int32_t a = load(0);
        const int32_t b = load(step);
        next += 2 * uintptr_t{step};
        even = Sxtab16(Sxtab16(even, a), b);
        odd = Sxtab16Ror8(Sxtab16Ror8(odd, a), b);
      } while (--pairs != 0);
    }
    sums[0] = AddWrapping(sums[0], Bottom(even));
    sums[1] = AddWrapping(sums[1], Bottom(odd));
    sums[2] = AddWrapping(sums[2], Top(even));
    sums[3] = AddWrapping(sums[3], Top(odd));
  }
}

}  // namespace midge::dsp
