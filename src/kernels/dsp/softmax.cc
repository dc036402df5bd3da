#include "kernels/dsp/softmax.h"

#include "kernels/dsp/simd.h"
#include "kernels/portable/fixed_math.h"
#include "kernels/portable/map.h"
#include "kernels/portable/softmax.h"

namespace midge::dsp {
namespace {

using portable::SoftmaxParams;

// Below these exponents, in Q5.26, a term rounds to 0 in the sum, in a 16-bit output and in an
// 8-bit one.
constexpr int32_t kLeastInSum = -14 * (1 << 26);
constexpr int32_t kLeastIn16Bits = -12 * (1 << 26);
constexpr int32_t kLeastIn8Bits = -13 * (1 << 25);

// Rows go in pieces whose exponentials fit the stack. A row of one piece computes them only once.
constexpr uint32_t kPiece = 32;

template <int kBit>
MIDGE_INLINE int32_t Decay(int32_t value, int32_t quarters) {
  constexpr uint32_t kDoubled = 2U * portable::kExpOfPowers[kBit];
  if ((quarters & 1 << (24 + kBit)) == 0) return value;
  return kDoubled >> 31 != 0 ? Smmlar(value, Signed(kDoubled), value)
                             : Smmulr(value, Signed(kDoubled));
}

// portable::ExpOfNegative, for x from kLeastInSum. SMMULR with one factor doubled is MultiplyQ31.
MIDGE_INLINE int32_t Exp(int32_t x) {
  if (x == 0) return INT32_MAX;
  const int32_t offset = ((x & 0xFFFFFF) << 5) - (1 << 28);
  const int32_t square = Smmulr(offset, 2 * offset);
  const int32_t higher = Smmlar(square, 2 * offset, (Smmulr(square, 2 * square) + 2) >> 2);
  const int32_t series = offset + (Smmlar(higher, 2 * portable::kOneThird, square + 1) >> 1);
  int32_t result = Smmlar(2 * series, portable::kExpOfEighth, portable::kExpOfEighth);
  result = Decay<2>(Decay<1>(Decay<0>(result, ~x), ~x), ~x);
  return Decay<5>(Decay<4>(Decay<3>(result, ~x), ~x), ~x);
}

// How a row's bytes become exponentials.
struct Source {
  const SoftmaxParams& params;
  const int32_t* table;  // By distance below the largest input, or null.
  uint32_t flip;
  uint32_t largest;
  int32_t least;  // Exponents below it may give 0.
};

MIDGE_NOINLINE void FillTerms(const Source& source, const uint8_t* input, int32_t* terms,
                              uint32_t count) {
  const int32_t* const end = terms + count;
  const uint32_t flip = source.flip;
  const uint32_t largest = source.largest;
  if (const int32_t* table = source.table; table != nullptr) {
    do {
      *terms++ = table[largest - (*input++ ^ flip)];
    } while (terms != end);
    return;
  }
  const SoftmaxParams& params = source.params;
  const int32_t fraction = Signed(Bits(params.scale.multiplier) << 1);
  do {
    const uint32_t distance = largest - (*input++ ^ flip);
    const int32_t shifted = Signed((0 - distance) << params.scale.shift);
    const int32_t x = Smmlar(shifted, fraction, shifted);
    *terms++ = distance > params.radius || x < source.least ? 0 : Exp(x);
  } while (terms != end);
}

MIDGE_INLINE uint32_t SumTerms(const int32_t* terms, uint32_t count) {
  uint32_t sum = 0;
  do {
    sum += (Bits(*terms++) + (1U << 11)) >> 12;
  } while (--count != 0);
  return sum;
}

MIDGE_INLINE int32_t Steps(int32_t term, int32_t multiplier, int32_t power) {
  return Smmlsr(MultiplyQ31(term, multiplier), power, 0);
}

// Returns where the next output goes.
MIDGE_NOINLINE uint8_t* WriteShares(const SoftmaxParams& params, const Scale& share,
                                    const int32_t* terms, uint32_t count, uint8_t* output) {
  const int32_t multiplier = share.multiplier;
  const int32_t power = Signed(0U - (1U << (32 + share.shift)));

  if (params.output_bits == 16) {
    do {
      StoreUnaligned(output,
                     static_cast<int16_t>(Ssat16(Steps(*terms++, multiplier, power) + INT16_MIN)));
      output += 2;
    } while (--count != 0);
    return output;
  }
  const int32_t flip = params.flip;
  do {
    *output++ = static_cast<uint8_t>(Usat8(Steps(*terms++, multiplier, power)) ^ flip);
  } while (--count != 0);
  return output;
}

}  // namespace

Outcome SoftmaxBytes(Call& call) {
  const auto& params = call.params<SoftmaxParams>();
  const uint32_t depth = params.depth;
  const uint32_t first = call.begin * depth;
  const auto* input = call.operand<const uint8_t>(0) + first;
  auto* output = call.operand<uint8_t>(1) + first * (params.output_bits / 8U);
  auto* table = call.operand<int32_t>(2);
  // Flipped and taken from 255, each byte is its own distance.
  Source source = {params, nullptr, 255, 255, kLeastInSum};
  if (table != nullptr && call.begin == 0) {
    // The entries overtake these bytes only once they are read.
    uint8_t* distances = call.operand<uint8_t>(2) + kSoftmaxScratchBytes - portable::kTableBytes;
    portable::FillWithIndices(distances);
    FillTerms(source, distances, table, portable::kTableBytes);
  }
  source.table = table;
  source.flip = params.flip;
  int32_t terms[kPiece];
  for (uint32_t row = call.end - call.begin; row != 0; --row, input += depth) {
    source.largest = portable::LargestByte(params, input);
    source.least = kLeastInSum;
    uint64_t sum = 0;
    for (uint32_t done = 0; done < depth; done += kPiece) {
      const uint32_t count = Min(kPiece, depth - done);
      FillTerms(source, input + done, terms, count);
      sum += SumTerms(terms, count);
    }
    const Scale share = portable::ShareOf(params, sum);
    source.least = params.output_bits == 16 ? kLeastIn16Bits : kLeastIn8Bits;
    for (uint32_t done = 0; done < depth; done += kPiece) {
      const uint32_t count = Min(kPiece, depth - done);
      if (depth > kPiece) FillTerms(source, input + done, terms, count);
      output = WriteShares(params, share, terms, count, output);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
