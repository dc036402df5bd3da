#include "kernels/dsp/softmax.h"

#include "kernels/dsp/simd.h"
#include "kernels/portable/fixed_math.h"
#include "kernels/portable/softmax.h"

namespace midge::dsp {
namespace {

using portable::SoftmaxParams;

// Below these exponents, in Q5.26, a term rounds to 0 in the sum, in a 16-bit output and in an
// 8-bit one.
constexpr int32_t kLeastInSum = -14 * (1 << 26);
constexpr int32_t kLeastIn16Bits = -12 * (1 << 26);
constexpr int32_t kLeastIn8Bits = -13 * (1 << 25);

// How many of a row's exponentials the stack keeps from the first pass for the second.
constexpr uint32_t kKept = 32;

template <int kBit>
MIDGE_INLINE int32_t Decay(int32_t value, int32_t quarters) {
  constexpr uint32_t kDoubled = 2U * portable::kExpOfPowers[kBit];
  if ((quarters & 1 << (24 + kBit)) == 0) return value;
  return kDoubled >> 31 != 0 ? Smmlar(value, Signed(kDoubled), value)
                             : Smmulr(value, Signed(kDoubled));
}

// portable::ExpOfNegative of the distance below a row's largest input, or 0 below `least`. SMMULR
// with one factor doubled is MultiplyQ31.
MIDGE_NOINLINE int32_t Exp(const SoftmaxParams& params, uint32_t distance, int32_t least) {
  if (distance > params.radius) return 0;
  const int32_t shifted = Signed((0 - distance) << params.scale.shift);
  const int32_t x = Smmlar(shifted, Signed(Bits(params.scale.multiplier) << 1), shifted);
  if (x < least) return 0;
  if (x == 0) return INT32_MAX;
  const int32_t offset = ((x & 0xFFFFFF) << 5) - (1 << 28);
  const int32_t square = Smmulr(offset, 2 * offset);
  const int32_t higher = Smmlar(square, 2 * offset, (Smmulr(square, 2 * square) + 2) >> 2);
  const int32_t series = offset + (Smmlar(higher, 2 * portable::kOneThird, square + 1) >> 1);
  int32_t result = Smmlar(2 * series, portable::kExpOfEighth, portable::kExpOfEighth);
  result = Decay<2>(Decay<1>(Decay<0>(result, ~x), ~x), ~x);
  return Decay<5>(Decay<4>(Decay<3>(result, ~x), ~x), ~x);
}

}  // namespace

Outcome SoftmaxBytes(Call& call) {
  const auto& params = call.params<SoftmaxParams>();
  const auto* input = call.operand<const uint8_t>(0);
  auto* output = call.operand<uint8_t>(1);
  auto* table = call.operand<int32_t>(2);
  for (uint32_t distance = 0; table != nullptr && distance < 256; ++distance) {
    table[distance] = Exp(params, distance, kLeastInSum);
  }
  const uint32_t flip = params.flip;
  const uint32_t depth = params.depth;
  const bool wide = params.output_bits == 16;
  int32_t kept[kKept];
  for (uint32_t row = params.rows; row != 0; --row, input += depth) {
    const uint32_t largest = portable::LargestByte(params, input);
    uint64_t sum = 0;
    for (uint32_t index = 0; index < depth; ++index) {
      const uint32_t distance = largest - (input[index] ^ flip);
      const int32_t term = table != nullptr ? table[distance] : Exp(params, distance, kLeastInSum);
      if (index < kKept) kept[index] = term;
      sum += (Bits(term) + (1U << 11)) >> 12;
    }
    const Scale share = portable::ShareOf(params, sum);
    const int32_t fraction = Signed(Bits(share.multiplier) << 1);
    const int32_t power = share.multiplier == 0 ? 0 : Signed(0U - (1U << (32 + share.shift)));
    // A reciprocal of one half can come out a unit short, and then its double does not wrap.
    const int32_t carry = fraction >> 31;
    for (uint32_t index = 0; index < depth; ++index) {
      const uint32_t distance = largest - (input[index] ^ flip);
      const int32_t term = table != nullptr ? table[distance]
                           : index < kKept
                               ? kept[index]
                               : Exp(params, distance, wide ? kLeastIn16Bits : kLeastIn8Bits);
      const int32_t steps = Smmlsr(Smmlar(term, fraction, term & carry), power, 0);
      if (wide) {
        StoreUnaligned(output, static_cast<int16_t>(Ssat16(steps + INT16_MIN)));
        output += 2;
      } else {
        *output++ = static_cast<uint8_t>(Bits(Usat8(steps)) ^ flip);
      }
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
