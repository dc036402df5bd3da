#include "kernels/portable/wide_math.h"

namespace midge::portable {
namespace {

constexpr InverseFactorials InvertFactorials() {
  InverseFactorials series = {{uint64_t{1} << 62}};
  for (uint32_t n = 1; n < InverseFactorials::kCount; ++n) series.q62[n] = series.q62[n - 1] / n;
  return series;
}

}  // namespace

constexpr InverseFactorials kInverseFactorials = InvertFactorials();

uint64_t MultiplyHigh(uint64_t a, uint64_t b) {
  const uint64_t a_high = a >> 32;
  const uint64_t b_high = b >> 32;
  return a_high * b_high + (a_high * (b & UINT32_MAX) >> 32) + (b_high * (a & UINT32_MAX) >> 32);
}

uint64_t DivideLong(uint64_t& rest, uint64_t low, uint64_t divisor) {
  if ((rest | (low | divisor) >> 32) == 0) {
    rest = static_cast<uint32_t>(low) % static_cast<uint32_t>(divisor);
    return static_cast<uint32_t>(low) / static_cast<uint32_t>(divisor);
  }
  uint64_t high = rest;
  for (uint32_t bit = 0; bit < 64; ++bit) {
    high = high << 1 | low >> 63;
    low <<= 1;
    if (high >= divisor) {
      high -= divisor;
      low |= 1;
    }
  }
  rest = high;
  return low;
}

uint64_t RoundAsDouble(uint64_t value) {
  uint32_t unit = 1;
  for (auto excess = static_cast<uint32_t>(value >> 53); excess != 0; excess >>= 1) unit <<= 1;
  const uint32_t dropped = static_cast<uint32_t>(value) & (unit - 1);
  const uint32_t odd = (value & unit) != 0 ? 1 : 0;
  return value - dropped + (2 * dropped + odd > unit ? unit : 0);
}

float FloatOf(int64_t value) {
  float unit = 1;
  // The last bit remembers any that were dropped, so only the conversion rounds.
  for (; value != static_cast<int32_t>(value); unit *= 16) {
    value = value >> 4 | ((value & 15) != 0 ? 1 : 0);
  }
  return static_cast<float>(static_cast<int32_t>(value)) * unit;
}

}  // namespace midge::portable
