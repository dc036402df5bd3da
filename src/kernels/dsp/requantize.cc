#include "kernels/dsp/requantize.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/simd.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/map.h"
#include "kernels/portable/quantize.h"
#include "kernels/portable/rescale.h"

namespace midge::dsp {
namespace {

template <typename In, typename Out>
void RequantizeRow(const void* raw_params, const void* from, void* to, uint32_t begin,
                   uint32_t end) {
  const auto& params = *static_cast<const portable::RescaleParams*>(raw_params);
  const int32_t shift = params.scale.shift;
  const int32_t factor = 1 << Max<int32_t>(shift, 0);
  const int32_t offset = -params.input_zero_point * factor;
  const int32_t fraction = Signed(Bits(params.scale.multiplier) << 1);
  // With no right shift to make, the product is doubled and halved again.
  const int32_t doubling = shift < 0 ? 0 : 1;
  const int32_t power = Signed(0U - (1U << (32 + Min<int32_t>(shift, -1))));
  const int32_t zero_point = params.output_zero_point;
  const int32_t low = params.min;
  const int32_t high = params.max;
  const auto* input = static_cast<const In*>(from) + begin;
  auto* output = static_cast<Out*>(to) + begin;
  const Out* const stop = output + (end - begin);
  do {
    const int32_t value = *input++ * factor + offset;
    const int32_t product = WrappingShiftLeft(Smmlar(value, fraction, value), doubling);
    const int32_t result = Smmlsr(product + (product >> 31), power, zero_point);
    *output++ = static_cast<Out>(sizeof(Out) == 1 ? Ssat8(result) : Clamp(result, low, high));
  } while (output != stop);
  if (sizeof(Out) == 1)
    ClampBytes(static_cast<int8_t*>(to) + begin, end - begin, params.min, params.max);
}

// Rounds towards zero and saturates; a NaN gives 0.
MIDGE_INLINE int32_t Truncate(float value) {
#if MIDGE_DSP_ASM && defined(__ARM_FP)
  __asm__("vcvt.s32.f32 %0, %0" : "+t"(value));
  return portable::BitCast<int32_t>(value);
#else
  if (portable::Within(value, 2147483648.0F)) return static_cast<int32_t>(value);
  return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
#endif
}

// A product stands in for the slow division. It is within 3 * 2^-24 of the rounded quotient, so
// only one that lies that close to a tie needs the division after all.
template <typename Out>
MIDGE_INLINE Outcome Quantize(Call& call) {
  constexpr int32_t kBits = 12;
  // The error at the ends of the type's range, and truncation, in units of 2^-kBits.
  constexpr int32_t kMargin = sizeof(Out) == 1 ? 2 : 64;
  constexpr int32_t kTieMask = (1 << kBits) - 2 * kMargin;
  const auto& params = call.params<portable::QuantizeParams>();
  const float factor = (1 << kBits) / params.scale;
  const int32_t bias = params.zero_point * (1 << kBits) + (1 << (kBits - 1)) + kMargin;
  const auto* input = portable::FirstInRange<const float>(call, 0);
  auto* output = portable::FirstInRange<Out>(call, 1);
  const Out* const end = output + portable::CountInRange(call);
  do {
    // The usual case has a loop of its own, so that it takes one branch.
    float value = 0;
    do {
      value = *input++;
      const int32_t fixed = Qadd(Truncate(value * factor), bias);
      *output++ =
          static_cast<Out>(sizeof(Out) == 1 ? Ssat8(fixed >> kBits) : Ssat16(fixed >> kBits));
      if ((fixed & kTieMask) == 0) break;
    } while (output != end);
    output[-1] = static_cast<Out>(portable::QuantizeOne(params, value));
  } while (output != end);
  return Outcome::kDone;
}

}  // namespace

Outcome RequantizeInt8(Call& call) { return portable::Map(call, RequantizeRow<int8_t, int8_t>); }

Outcome RequantizeInt8ToInt16(Call& call) {
  return portable::Map(call, RequantizeRow<int8_t, int16_t>);
}

Outcome RequantizeInt16ToInt8(Call& call) {
  return portable::Map(call, RequantizeRow<int16_t, int8_t>);
}

Outcome RequantizeInt16(Call& call) { return portable::Map(call, RequantizeRow<int16_t, int16_t>); }

Outcome QuantizeInt8(Call& call) { return Quantize<int8_t>(call); }
Outcome QuantizeInt16(Call& call) { return Quantize<int16_t>(call); }

}  // namespace midge::dsp
