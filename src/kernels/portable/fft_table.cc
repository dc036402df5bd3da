#include "kernels/portable/fft_table.h"

#include <string.h>

#include "kernels/compiler.h"

// TFLM rounds 32767 * cos(angle) to an integer. Where the cosine is a half, that is a tie, and the
// last bit of the angle as a double decides it. So angles are formed here by the same IEEE
// operations, and their cosines are worked out to more bits than a double has.

namespace midge::portable {
namespace {

constexpr double kPi = 3.14159265358979323846;
constexpr uint64_t kQuarterTurnQ60 = 0x1921FB54442D1847;

struct InverseFactorials {
  static constexpr uint32_t kCount = 20;
  constexpr InverseFactorials() {
    q63[0] = uint64_t{1} << 63;
    for (uint32_t n = 1; n < kCount; ++n) q63[n] = q63[n - 1] / n;
  }
  uint64_t q63[kCount] = {};
};
constexpr InverseFactorials kInverseFactorials;

// The top half of the product, less at most 2.
MIDGE_NOINLINE uint64_t MultiplyHigh(uint64_t a, uint64_t b) {
  const uint64_t a_high = a >> 32;
  const uint64_t b_high = b >> 32;
  return a_high * b_high + (a_high * (b & UINT32_MAX) >> 32) + (b_high * (a & UINT32_MAX) >> 32);
}

// `angle` is from 2^-64 to 8, or 0.
uint64_t ToQ60(double angle) {
  uint64_t bits = 0;
  memcpy(&bits, &angle, sizeof bits);
  if (bits == 0) return 0;
  return (bits << 11 | uint64_t{1} << 63) >> (1026 - (bits >> 52));
}

// sin(angle + quarters * pi / 2), by the Taylor series round the nearest quarter turn.
double Sine(double angle, uint32_t quarters) {
  auto rest = static_cast<int64_t>(ToQ60(angle));
  for (; rest > int64_t{kQuarterTurnQ60 / 2}; rest -= int64_t{kQuarterTurnQ60}) ++quarters;
  const uint64_t x = static_cast<uint64_t>(rest < 0 ? -rest : rest) << 4;
  const uint64_t square = MultiplyHigh(x, x);
  const bool odd_series = quarters % 2 == 0;
  uint64_t sum = 0;
  for (uint32_t n = InverseFactorials::kCount; n != 0; n -= 2) {
    sum = kInverseFactorials.q63[n - (odd_series ? 1 : 2)] - MultiplyHigh(sum, square);
  }
  if (odd_series) sum = MultiplyHigh(sum, x);
  const double magnitude = static_cast<double>(sum) * 0x1p-63;
  return (quarters % 4 >= 2) != (odd_series && rest < 0) ? -magnitude : magnitude;
}

MIDGE_NOINLINE int32_t RoundHalfUp(double value, int32_t unit) {
  const double raised = Unfused(value * unit) + 0.5;
  const auto whole = static_cast<int32_t>(raised);
  return whole > raised ? whole - 1 : whole;
}

void Store(double value, int16_t& to) { to = static_cast<int16_t>(RoundHalfUp(value, INT16_MAX)); }
void Store(double value, int32_t& to) { to = RoundHalfUp(value, INT32_MAX); }
void Store(double value, float& to) { to = static_cast<float>(value); }

// Part `index` of the twiddles and then the splitters, real parts first.
MIDGE_NOINLINE double RootPart(uint32_t index, uint32_t points, FftDirection direction) {
  const uint32_t root = index / 2;
  const double angle = root < points
                           ? 2 * kPi * root / points
                           : kPi * (static_cast<double>(root - points + 1) / points + 0.5);
  if (index % 2 == 0) return Sine(angle, 1);
  return Sine(angle, direction == FftDirection::kInverse ? 0 : 2);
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
