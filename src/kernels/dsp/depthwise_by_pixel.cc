#include "kernels/dsp/depthwise_by_pixel.h"

#include <stddef.h>

#include "kernels/dsp/fast_scale.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/depthwise.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;
using portable::DepthwisePixel;

// Adds the taps, at least one, of four channels to their sums. `offsets` is the negated zero point,
// twice.
#if MIDGE_DSP_ASM

static_assert(offsetof(DepthwisePixel, input) == 8 && offsetof(DepthwisePixel, filter) == 20);

// r1 and r3 walk the input and the filter by r8 and r10, r0 counts a row's taps, and r4 to r7 are
// the sums. The stack holds the skips to the next row, the rows left, the columns, and two
// arguments.
__attribute__((naked, noinline)) void AddTaps(const DepthwisePixel& /*pixel*/, uint32_t /*channel*/,
                                              int32_t /*offsets*/, int32_t* /*sums*/) {
  __asm__(
      "push {r2-r8, r10, r11, lr}\n"
      "mov lr, r3\n"
      "ldm r0, {r4, r5, r6, r8, r11}\n"
      "ldr r3, [r0, #20]\n"
      "ldr r10, [r0, #24]\n"
      "ldr r12, [r0, #28]\n"
      "add r3, r1\n"
      "add r1, r6\n"
      "mls r0, r5, r8, r11\n"
      "mls r2, r5, r10, r12\n"
      "push {r0, r2, r4, r5}\n"
      "mov r0, r5\n"
      "ldm lr, {r4-r7}\n"
      "1:\n"
      "ldr r2, [sp, #16]\n"
      "ldr r11, [r1]\n"
      "ldr r12, [r3]\n"
      "add r1, r8\n"
      "add r3, r10\n"
      "sxtab16 lr, r2, r11\n"
      "sxtab16 r11, r2, r11, ror #8\n"
      "sxtb16 r2, r12\n"
      "sxtb16 r12, r12, ror #8\n"
      "smlabb r4, lr, r2, r4\n"
      "smlabb r5, r11, r12, r5\n"
      "smlatt r6, lr, r2, r6\n"
      "smlatt r7, r11, r12, r7\n"
      "subs r0, #1\n"
      "bne 1b\n"
      "ldr r11, [sp]\n"
      "ldr r12, [sp, #4]\n"
      "ldr r2, [sp, #8]\n"
      "ldr r0, [sp, #12]\n"
      "add r1, r11\n"
      "add r3, r12\n"
      "subs r2, #1\n"
      "str r2, [sp, #8]\n"
      "bne 1b\n"
      "ldr r3, [sp, #20]\n"
      "add sp, #24\n"
      "stm r3, {r4-r7}\n"
      "pop {r4-r8, r10, r11, pc}\n");
}

#else

void AddTaps(const DepthwisePixel& pixel, uint32_t channel, int32_t offsets, int32_t* sums) {
  for (uint32_t row = 0; row < pixel.rows; ++row) {
    for (uint32_t column = 0; column < pixel.columns; ++column) {
      const auto load = [&](const DepthwisePixel::Walk& walk) {
        const uintptr_t address = walk.first + row * walk.row_step + column * walk.step + channel;
        return LoadWord(reinterpret_cast<const void*>(address));
      };
      const int32_t values = load(pixel.input);
      const int32_t weights = load(pixel.filter);
      sums[0] = Smlabb(Sxtab16(offsets, values), Sxtb16(weights), sums[0]);
      sums[1] = Smlabb(Sxtab16Ror8(offsets, values), Sxtb16Ror8(weights), sums[1]);
      sums[2] = Smlatt(Sxtab16(offsets, values), Sxtb16(weights), sums[2]);
      sums[3] = Smlatt(Sxtab16Ror8(offsets, values), Sxtb16Ror8(weights), sums[3]);
    }
  }
}

#endif

MIDGE_NOINLINE void ComputePixel(const Call& call, const DepthwisePixel& pixel) {
  const auto& [shape, levels] = call.params<DepthwiseIntegerParams>();
  const auto* bias = call.operand<const int32_t>(kBias);
  const auto* scales = call.operand<const FastScale>(kScales);
  const int32_t offsets = BothHalves(-levels.input_zero_point);
  const int32_t zero_point = levels.output_zero_point;
  // From the last four channels down. The first four may repeat some.
  uint32_t channel = shape.output_channels;
  do {
    channel -= Min<uint32_t>(channel, 4);
    int32_t sums[4];
    if (bias != nullptr) {
      const int32_t* first = bias + channel;
      sums[0] = first[0], sums[1] = first[1], sums[2] = first[2], sums[3] = first[3];
    } else {
      sums[0] = sums[1] = sums[2] = sums[3] = 0;
    }
    if (pixel.rows != 0) AddTaps(pixel, channel, offsets, sums);
    const FastScale* scale = scales + channel;
    uint8_t* output = pixel.output + channel;
    output[0] = static_cast<uint8_t>(Requantize(sums[0], scale[0], zero_point));
    output[1] = static_cast<uint8_t>(Requantize(sums[1], scale[1], zero_point));
    output[2] = static_cast<uint8_t>(Requantize(sums[2], scale[2], zero_point));
    output[3] = static_cast<uint8_t>(Requantize(sums[3], scale[3], zero_point));
  } while (channel != 0);
}

}  // namespace

Outcome DepthwiseByPixelInt8(Call& call) {
  const auto& [shape, levels] = call.params<DepthwiseIntegerParams>();
  for (uint32_t index = call.begin; index < call.end; ++index) {
    ComputePixel(call, DepthwisePixel(call, index, 1, 1));
  }
  ClampBytes(call.operand<int8_t>(kOutput) + call.begin * shape.output_channels,
             (call.end - call.begin) * shape.output_channels, levels.min, levels.max);
  return Outcome::kDone;
}

}  // namespace midge::dsp
