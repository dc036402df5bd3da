#include "kernels/portable/fixed_math.h"

namespace midge::portable {
namespace {

constexpr double kRootOfTwo = 1.4142135623730951;
constexpr double kFourthRootOfTwo = 1.189207115002721;
constexpr int32_t kRootOfHalf = Q31(1 / kRootOfTwo);

// `bits` is from 0 to 31.
int32_t SaturatingShiftLeft(int32_t value, int32_t bits) {
  const int32_t shifted = WrappingShiftLeft(value, bits);
  if (shifted >> bits == value) return shifted;
  return value < 0 ? INT32_MIN : INT32_MAX;
}

// For the functions that run once a row or once a table entry, where flash matters more.
MIDGE_NOINLINE int32_t Times(int32_t a, int32_t b) { return MultiplyQ31(a, b); }

// 2 / (1 + x) in Q2.29, for x from 0 to 1 in Q0.31, by Newton's method.
int32_t TwoOverOnePlus(int32_t x) {
  const int32_t half_sum = (x >> 1) + (1 << 30);
  constexpr int32_t kIntercept = Q31(48.0 / 17 / 4);
  constexpr int32_t kSlope = Q31(-32.0 / 17 / 4);
  int32_t estimate = kIntercept + MultiplyQ31(half_sum, kSlope);
  for (int turn = 0; turn < 3; ++turn) {
    estimate += 4 * MultiplyQ31(estimate, (1 << 29) - MultiplyQ31(half_sum, estimate));
  }
  return estimate;
}

int32_t OneOverOnePlus(int32_t x) { return SaturatingShiftLeft(TwoOverOnePlus(x), 1); }

}  // namespace

int32_t ExpOfNegative(int32_t x, int32_t fraction_bits) {
  if (x == 0) return INT32_MAX;
  // x = -1/8 + offset - quarters / 4, and a Taylor series covers the offset.
  const int32_t quarter_bits = fraction_bits - 2;
  const int32_t offset = ((x & ((1 << quarter_bits) - 1)) << (31 - fraction_bits)) - (1 << 28);
  const int32_t square = MultiplyQ31(offset, offset);
  const int32_t higher = MultiplyQ31(square, offset) + ((MultiplyQ31(square, square) + 2) >> 2);
  const int32_t series = offset + ((MultiplyQ31(higher, kOneThird) + square + 1) >> 1);
  int32_t result = kExpOfEighth + MultiplyQ31(kExpOfEighth, series);
  const int32_t* factor = kExpOfPowers;
  for (int32_t quarters = ~x >> quarter_bits; quarters != 0; quarters >>= 1, ++factor) {
    if ((quarters & 1) != 0) result = MultiplyQ31(result, *factor);
  }
  return result;
}

int32_t SigmoidQ31(int32_t x) {
  if (x == 0) return 1 << 30;
  const int32_t upper = OneOverOnePlus(ExpOfNegative(x < 0 ? x : -x, 27));
  return x < 0 ? INT32_MAX - upper : upper;
}

int32_t TanhQ31(int32_t x) {
  if (x == 0) return 0;
  // Read with one fraction bit fewer, the argument is doubled.
  const int32_t upper =
      SaturatingShiftLeft(TwoOverOnePlus(ExpOfNegative(x < 0 ? x : -x, 26)) - (1 << 29), 2);
  return x < 0 ? -upper : upper;
}

int32_t ReciprocalOfMantissa(uint32_t value) {
  return OneOverOnePlus(static_cast<int32_t>(value << LeadingZeros(value) & INT32_MAX));
}

int32_t LogOfAtLeastOne(int32_t x) {
  // x = r * 2^power, with r near 2^(-1/4). Of two ways to normalise, one saturates and loses.
  constexpr int32_t kOne = 1 << 25;  // The sum is formed in Q6.25.
  const int32_t zeros = LeadingZeros(static_cast<uint32_t>(x));
  const int32_t room = LeadingZeros(static_cast<uint32_t>(Times(x, kRootOfHalf))) - 1;
  const int32_t r = Min(SaturatingShiftLeft(Times(x << (zeros - 1), kRootOfHalf), 1),
                        SaturatingShiftLeft(x, room));
  const int32_t power = Max((12 - zeros) * kOne + kOne / 4, (12 - room) * kOne - kOne / 4);

  // A rational approximation about that point.
  constexpr int32_t kCentre = Q31(1 / kFourthRootOfTwo);
  constexpr int32_t kCubic = Q31(11.0 / 240 * kFourthRootOfTwo);
  constexpr int32_t kConstant = Q31(2 / kFourthRootOfTwo - kFourthRootOfTwo);
  constexpr int32_t kLinear = Q31(kFourthRootOfTwo / 4);
  constexpr int32_t kQuadratic = Q31(kFourthRootOfTwo / 20);
  constexpr int32_t kLogOfTwo = Q31(0.6931471805599453);
  const auto mean = static_cast<int32_t>((int64_t{r} + kCentre + 1) >> 1);
  const int32_t gap = 2 * (r - kCentre);
  const int32_t square = Times(gap, gap);
  const int32_t above = Times(gap, r) + Times(Times(gap, square), kCubic);
  const int32_t below =
      Times(mean, kConstant + gap + Times(kQuadratic, square)) + Times(kLinear, gap);
  return 2 * (Times(power, kLogOfTwo) + Times(RoundingShiftRight(above, 6), OneOverOnePlus(below)));
}

Scale InverseSquareRoot(int32_t value) {
  if (value <= 1) return {INT32_MAX, 0};
  // Powers of four bring the value to between 2^27 and 2^29.
  const int32_t pairs = (LeadingZeros(static_cast<uint32_t>(value)) - 1) / 2 - 1;
  const int32_t normal = pairs < 0 ? value >> 2 : value << 2 * pairs;
  const int32_t half = ((normal >> 1) + 1) >> 1;
  // Newton's method in Q3.28.
  int32_t root = 1 << 28;
  for (int turn = 0; turn < 5; ++turn) {
    const int32_t cube = SaturatingShiftLeft(Times(Times(root, root), root), 6);
    root = SaturatingShiftLeft(Times(3 << 27, root) - Times(half, cube), 3);
  }
  const int32_t shift = pairs - 11;
  return {WrappingShiftLeft(Times(root, kRootOfHalf), Max<int32_t>(shift, 0)),
          Min<int32_t>(shift, 0)};
}

}  // namespace midge::portable
