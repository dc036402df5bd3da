#include "kernels/portable/fft_table.h"

#include "kernels/compiler.h"
#include "kernels/portable/wide_math.h"

// TFLM rounds 32767 * cos(angle) to an integer. Where the cosine is a half, that is a tie, and the
// last bit of the angle as a double decides it. So each step here rounds as TFLM's doubles do,
// though in fixed point.

namespace midge::portable {
namespace {

constexpr uint64_t kQuarterTurnQ60 = 0x1921FB54442D1847;
constexpr uint64_t kPiAsDoubleQ48 = 0x3243F6A8885A3;

// The quotient's last bit is set if any more would follow, so that it rounds rightly.
MIDGE_NOINLINE uint64_t RoundedQuotient(uint64_t high, uint64_t low, uint32_t divisor) {
  const uint64_t quotient = DivideLong(high, low, divisor);
  return RoundAsDouble(quotient | (high != 0 ? 1 : 0));
}

// sin(angle + quarters * pi / 2), from Q60 to Q62, by the Taylor series round the nearest quarter
// turn.
int64_t SineQ62(uint64_t angle, uint32_t quarters) {
  auto rest = static_cast<int64_t>(angle);
  for (; rest > int64_t{kQuarterTurnQ60 / 2}; rest -= int64_t{kQuarterTurnQ60}) ++quarters;
  const uint64_t x = static_cast<uint64_t>(rest < 0 ? -rest : rest) << 4;
  const uint64_t square = MultiplyHigh(x, x);
  const bool odd_series = quarters % 2 == 0;
  uint64_t sum = 0;
  for (uint32_t n = InverseFactorials::kCount; n != 0; n -= 2) {
    sum = kInverseFactorials.q62[n - (odd_series ? 1 : 2)] - MultiplyHigh(sum, square);
  }
  if (odd_series) sum = MultiplyHigh(sum, x);
  const auto magnitude = static_cast<int64_t>(RoundAsDouble(sum));
  return (quarters % 4 >= 2) != (odd_series && rest < 0) ? -magnitude : magnitude;
}

// value * (2^bits - 1), with halves rounding up.
MIDGE_NOINLINE int32_t Quantize(int64_t value, int32_t bits) {
  const auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
  const auto product = static_cast<int64_t>(RoundAsDouble(magnitude - (magnitude >> bits)));
  return static_cast<int32_t>((((value < 0 ? -product : product) >> (61 - bits)) + 1) >> 1);
}

void Store(int64_t value, int16_t& to) { to = static_cast<int16_t>(Quantize(value, 15)); }
void Store(int64_t value, int32_t& to) { to = Quantize(value, 31); }
void Store(int64_t value, float& to) { to = FloatOf(value) * 0x1p-62F; }

// Part `index` of the twiddles and then the splitters, real parts first, in Q62.
MIDGE_NOINLINE int64_t RootPart(uint32_t index, uint32_t points, FftDirection direction) {
  const uint32_t root = index / 2;
  uint64_t angle = 0;
  if (root < points) {
    // 2 * pi * root / points. The product takes up to 65 bits, so only its top is rounded.
    const uint64_t low = (kPiAsDoubleQ48 & 3) * root;
    const uint64_t top = (kPiAsDoubleQ48 >> 2) * root + (low >> 2);
    const bool large = top >> 61 != 0;
    const uint64_t product =
        RoundAsDouble(large ? top | (low % 4 != 0 ? 1 : 0) : top << 2 | low % 4);
    angle = large ? RoundedQuotient(product >> 49, product << 15, points)
                  : RoundedQuotient(product >> 51, product << 13, points);
  } else {
    // pi * (k / points + 0.5)
    const uint64_t part = RoundedQuotient(root - points + 1, 0, 4 * points);
    angle = RoundAsDouble(
        MultiplyHigh(RoundAsDouble(part + (uint64_t{1} << 61)), kPiAsDoubleQ48 << 14));
  }
  const uint32_t quarters = index % 2 == 0 ? 1 : direction == FftDirection::kInverse ? 0 : 2;
  return SineQ62(angle, quarters);
}

// Reverses each index's digits, whose radices are those of the passes.
MIDGE_NOINLINE void FillPlaces(uint16_t* places, uint32_t points) {
  for (uint32_t point = 0; point < points; ++point) {
    uint32_t place = 0;
    uint32_t rest = point;
    for (uint32_t blocks = points; blocks > 1;) {
      const uint32_t span = points / blocks;
      blocks /= NextRadix(blocks);
      place += rest / blocks * span;
      rest %= blocks;
    }
    places[point] = static_cast<uint16_t>(place);
  }
}

}  // namespace

uint32_t NextRadix(uint32_t blocks) {
  if ((blocks & (blocks - 1)) == 0) return (blocks & 0x55555555) != 0 ? 4 : 2;
  return blocks % 5 == 0 ? 5 : 3;
}

bool IsFftLength(uint32_t length) {
  if (length == 0 || length > kMaxFftLength || length % 2 != 0) return false;
  for (uint32_t radix = 0; length > 1; length /= radix) {
    radix = NextRadix(length);
    if (length % radix != 0) return false;
  }
  return true;
}

template <typename T>
void FftTable<T>::Fill(void* memory, uint32_t length, FftDirection direction) {
  const uint32_t points = length / 2;
  const uint32_t count = 2 * (points + points / 2);
  auto* parts = static_cast<T*>(memory);
  for (uint32_t i = 0; i < count; ++i) Store(RootPart(i, points, direction), parts[i]);
  FillPlaces(reinterpret_cast<uint16_t*>(parts + count), points);
}

template class FftTable<int16_t>;
template class FftTable<int32_t>;
template class FftTable<float>;

}  // namespace midge::portable
