#include "kernels/dsp/resize.h"

#include "kernels/dsp/simd.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/resize.h"

namespace midge::dsp {
namespace {

using portable::kResizeUnit;

// `top` and `bottom` each hold one channel of a left and a right pixel.
MIDGE_INLINE uint8_t Blend(int32_t top, int32_t bottom, int32_t across, int32_t bottom_weight) {
  const int32_t sum =
      Smuad(top, across) * (kResizeUnit - bottom_weight) + Smuad(bottom, across) * bottom_weight;
  // Divides by 2^20, halves rounding away from zero.
  return static_cast<uint8_t>(Smmulr(sum + (sum >> 31), 1 << 12));
}

void BlendWords(const portable::Corners& corners, uint8_t* output) {
  const int32_t across = Pair(kResizeUnit - corners.right_weight, corners.right_weight);
  const int32_t bottom_weight = corners.bottom_weight;
  uint32_t channel = 0;
  do {
    // The last word may repeat channels of the one before.
    channel = Min(channel, corners.bytes - 4);
    const uint8_t* top = corners.top_left + channel;
    const uint8_t* bottom = top + corners.to_bottom;
    const int32_t top_left = LoadWord(top);
    const int32_t top_right = LoadWord(top + corners.to_right);
    const int32_t bottom_left = LoadWord(bottom);
    const int32_t bottom_right = LoadWord(bottom + corners.to_right);
    const int32_t top_front = PackBottoms(top_left, top_right);
    const int32_t top_back = PackTops(top_left, top_right);
    const int32_t bottom_front = PackBottoms(bottom_left, bottom_right);
    const int32_t bottom_back = PackTops(bottom_left, bottom_right);
    uint8_t* results = output + channel;
    results[0] = Blend(Sxtb16(top_front), Sxtb16(bottom_front), across, bottom_weight);
    results[1] = Blend(Sxtb16Ror8(top_front), Sxtb16Ror8(bottom_front), across, bottom_weight);
    results[2] = Blend(Sxtb16(top_back), Sxtb16(bottom_back), across, bottom_weight);
    results[3] = Blend(Sxtb16Ror8(top_back), Sxtb16Ror8(bottom_back), across, bottom_weight);
    channel += 4;
  } while (channel < corners.bytes);
}

}  // namespace

Outcome ResizeBilinearInt8(Call& call) {
  return portable::ResizeBilinear(call, portable::LocateInSteps, BlendWords);
}

}  // namespace midge::dsp
