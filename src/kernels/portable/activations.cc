#include "kernels/portable/activations.h"

#include "kernels/portable/fixed_math.h"
#include "kernels/portable/map.h"

namespace midge::portable {
namespace {

// Gives an int8 result, unclamped, for an input less its zero point.
using ExactFunction = int32_t (*)(const SigmoidBytesParams&, int32_t);

MIDGE_NOINLINE int32_t ToQ27(const SigmoidBytesParams& params, int32_t x) {
  return Requantize(x, params.scale);
}

int32_t ExactLogistic(const SigmoidBytesParams& params, int32_t x) {
  return RoundingShiftRight(SigmoidQ31(ToQ27(params, x)), 23) + INT8_MIN;
}

int32_t ExactTanh(const SigmoidBytesParams& params, int32_t x) {
  return RoundingShiftRight(TanhQ31(ToQ27(params, x)), 24);
}

// As int8, tanh(x) is the logistic of 2x. The sigmoid table comes within 1.5 / 65536 of the exact
// arithmetic, which is slow, so only a result that close to a tie needs the latter.
MIDGE_NOINLINE void SigmoidBytes(const SigmoidBytesParams& params, const uint8_t* input,
                                 uint8_t* output, uint32_t count, ExactFunction exact) {
  constexpr uint32_t kBits = 12;
  constexpr int32_t kMargin = 2 << kBits;
  constexpr int32_t kStep = 256 << kBits;
  const uint32_t flip = params.flip;
  const int32_t reach = params.radius - 1;
  const int32_t step = params.step;
  const int32_t zero_point = params.zero_point;
  const uint8_t* const end = output + count;
  do {
    const int32_t x = static_cast<int8_t>(*input++ ^ flip) - zero_point;
    int32_t y = x > 0 ? INT8_MAX : INT8_MIN;
    if (x <= reach && -x <= reach) {
      const int32_t upper =
          InterpolateSigmoid(x * step >> (21 - kBits), kBits) + kStep / 2 + kMargin;
      y = WithSignOf(x, (upper >> (8 + kBits)) - 128);
      if ((upper & (kStep - 2 * kMargin)) == 0) y = exact(params, x);
    }
    *output++ = static_cast<uint8_t>(static_cast<uint32_t>(Min<int32_t>(y, INT8_MAX)) ^ flip);
  } while (output != end);
}

template <ExactFunction kExact>
void SigmoidBytesRow(const void* params, const void* input, void* output, uint32_t begin,
                     uint32_t end) {
  SigmoidBytes(*static_cast<const SigmoidBytesParams*>(params),
               static_cast<const uint8_t*>(input) + begin, static_cast<uint8_t*>(output) + begin,
               end - begin, kExact);
}

MIDGE_INLINE int32_t SaturateToInt16(int32_t value) {
  return Clamp<int32_t>(value, INT16_MIN, INT16_MAX);
}

MIDGE_INLINE int32_t MultiplyQ15(int32_t a, int32_t b) { return (a * b + (1 << 14)) >> 15; }

// RoundingShiftRight as TFLM does it in 16 bits, where the mask overflows from 16 bits on.
MIDGE_INLINE int32_t ShiftRightQ15(int32_t value, int32_t bits, int32_t mask) {
  const int32_t threshold = (mask >> 1) - (value >> 31);
  return (value >> bits) - ((threshold - (value & mask)) >> 31);
}

MIDGE_INLINE int32_t MaskQ15(int32_t bits) { return static_cast<int16_t>((1U << bits) - 1); }

void HardSwishRow(const void* raw_params, const void* from, void* to, uint32_t begin,
                  uint32_t end) {
  const auto& params = *static_cast<const HardSwishParams*>(raw_params);
  const auto* input = static_cast<const uint8_t*>(from) + begin;
  auto* output = static_cast<uint8_t*>(to) + begin;
  const int32_t gate_shift = params.gate.shift;
  const int32_t output_bits = -params.output.shift;
  const int32_t output_mask = MaskQ15(output_bits);
  const uint32_t flip = params.flip;
  const uint8_t* const stop = output + (end - begin);
  do {
    const int32_t x = (static_cast<int8_t>(*input++ ^ flip) - params.input_zero_point) * 128;
    int32_t gate = 0;
    if (gate_shift > 0) {
      const int32_t shifted = SaturateToInt16(WrappingShiftLeft(x, gate_shift - 1));
      gate = SaturateToInt16(2 * MultiplyQ15(shifted, params.gate.multiplier));
    } else {
      gate =
          ShiftRightQ15(MultiplyQ15(x, params.gate.multiplier), -gate_shift, MaskQ15(-gate_shift));
    }
    const int32_t gated = ((gate + 32768) >> 1) * MultiplyQ15(x, params.output.multiplier) / 32768;
    const int32_t y = ShiftRightQ15(gated, output_bits, output_mask) + params.output_zero_point;
    *output++ =
        static_cast<uint8_t>(static_cast<uint32_t>(Clamp<int32_t>(y, INT8_MIN, INT8_MAX)) ^ flip);
  } while (output != stop);
}

void RsqrtRow(const void* raw_params, const void* input, void* output, uint32_t begin,
              uint32_t end) {
  const auto& params = *static_cast<const RsqrtParams*>(raw_params);
  for (uint32_t index = begin; index < end; ++index) {
    const int32_t x =
        static_cast<int32_t>(LoadInteger(input, index, params.type)) - params.input_zero_point;
    int32_t y = params.max;
    if (x > 0) {
      // For 16-bit inputs the shift leaves a whole number of the 20 fraction bits.
      const Scale root = InverseSquareRoot(x);
      y = Requantize(MultiplyQ31(1 << (20 + root.shift), root.multiplier), params.scale);
      y = Min<int32_t>(WrappingAdd(y, params.output_zero_point), params.max);
    }
    StoreInteger(output, index, params.type, Max<int32_t>(y, ~params.max));
  }
}

}  // namespace

Outcome LogisticBytes(Call& call) { return Map(call, SigmoidBytesRow<ExactLogistic>); }
Outcome TanhBytes(Call& call) { return Map(call, SigmoidBytesRow<ExactTanh>); }

Outcome LogisticInt16(Call& call) {
  const auto& params = call.params<SigmoidInt16Params>();
  SigmoidRow(FirstInRange<const int16_t>(call, 0), FirstInRange<int16_t>(call, 1),
             CountInRange(call), params.scale);
  return Outcome::kDone;
}

Outcome TanhInt16(Call& call) {
  const auto& params = call.params<SigmoidInt16Params>();
  TanhRow(FirstInRange<const int16_t>(call, 0), FirstInRange<int16_t>(call, 1), CountInRange(call),
          params.scale);
  return Outcome::kDone;
}

Outcome HardSwishBytes(Call& call) { return Map(call, HardSwishRow); }
Outcome Rsqrt(Call& call) { return Map(call, RsqrtRow); }

Outcome CheckRsqrtInput(Call& call) {
  const auto& params = call.params<RsqrtParams>();
  for (uint32_t index = call.begin; index < call.end; ++index) {
    const auto x =
        static_cast<int32_t>(LoadInteger(call.operand<const void>(0), index, params.type));
    if (x < params.input_zero_point) {
      return call.Fail(Outcome::kOutOfDomain, params.input_zero_point, x);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
