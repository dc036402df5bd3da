#include "ops/unary/exact_exp.h"

#include <stdint.h>

#include "kernels/fixed_point.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/wide_math.h"

namespace midge {
namespace {

constexpr uint32_t kTerms = 16;
constexpr int64_t kLogOfTwo = 0xB17217F7D1CF7A;  // With 56 fraction bits.

}  // namespace

float ExactExp(float x) {
  if (portable::Within(x, 0x1p-26F)) return 1;
  if (!portable::Within(x, 104)) return x < 0 ? 0 : x * 0x1p127F;
  // x = power * ln 2 + rest, with 56 fraction bits.
  const uint32_t bits = portable::FloatBits(x);
  int64_t rest = int64_t{(bits & 0x7FFFFF) | 0x800000} << ((bits >> 23 & 0xFF) - 127 - 23 + 56);
  if (x < 0) rest = -rest;
  auto power = static_cast<int32_t>(x * 1.4426950F);
  rest -= power * kLogOfTwo;
  for (; rest < 0; rest += kLogOfTwo) --power;
  for (; rest >= kLogOfTwo; rest -= kLogOfTwo) ++power;
  if (power > 127) return portable::FloatFromBits(portable::kInfinityBits);

  uint64_t sum = 0;
  for (uint32_t n = kTerms; n-- != 0;) {
    sum = portable::kInverseFactorials.q62[n] +
          portable::MultiplyHigh(sum, static_cast<uint64_t>(rest) << 8);
  }
  // The sum lies from 1 to 2. Its leading bit, and any carry, add to the exponent's field.
  const int32_t normal = Max<int32_t>(power, -126);
  const uint32_t halves = static_cast<uint32_t>(sum >> 38) >> (normal - power);
  return portable::FloatFromBits((static_cast<uint32_t>(normal + 126) << 23) + ((halves + 1) >> 1));
}

}  // namespace midge
