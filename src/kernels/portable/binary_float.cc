#include "kernels/portable/binary_float.h"

#include <float.h>

#include "kernels/portable/broadcast.h"
#include "kernels/portable/elementary.h"
#include "kernels/portable/float_math.h"
#include "kernels/small_build.h"

namespace midge::portable {
namespace {

using Function = float (*)(float, float);

MIDGE_INLINE float Sum(float a, float b) { return a + b; }
MIDGE_INLINE float Difference(float a, float b) { return a - b; }
MIDGE_INLINE float Product(float a, float b) { return a * b; }
MIDGE_INLINE float Quotient(float a, float b) { return a / b; }
MIDGE_INLINE float Larger(float a, float b) { return a > b ? a : b; }
MIDGE_INLINE float Smaller(float a, float b) { return a < b ? a : b; }
MIDGE_INLINE float SquaredDifference(float a, float b) { return (a - b) * (a - b); }
MIDGE_INLINE float Prelu(float x, float alpha) { return x >= 0 ? x : x * alpha; }

MIDGE_INLINE float FloorMod(float a, float b) {
  const float rest = Remainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// Turns an infinity into the finite float next to it.
MIDGE_INLINE float Finite(float value) {
  const uint32_t bits = FloatBits(value);
  return FloatFromBits(bits << 1 == kInfinityBits << 1 ? bits - 1 : bits);
}

template <Function kFunction>
Outcome PlainRow(Call& /*call*/, const Row& row) {
  const auto* a = static_cast<const float*>(row.first);
  const auto* b = static_cast<const float*>(row.second);
  auto* output = static_cast<float*>(row.output);
  const float* const end = output + row.count;
  do {
    *output++ = kFunction(*a++, *b++);
  } while (output != end);
  return Outcome::kDone;
}

MIDGE_NOINLINE Outcome Activate(Call& call, const Row& row) {
  const auto& range = call.params<FloatBinaryParams>();
  auto* output = static_cast<float*>(row.output);
  if (FloatBits(range.min) != FloatBits(-FLT_MAX)) {
    ClampFloats(output, output, row.count, range.min, range.max);
  }
  return Outcome::kDone;
}

template <Function kFunction, bool kUnrolled>
Outcome ActivatedRow(Call& call, const Row& row) {
  const auto* a = static_cast<const float*>(row.first);
  const auto* b = static_cast<const float*>(row.second);
  auto* output = static_cast<float*>(row.output);
  const float* const end = output + row.count;
  for (uint32_t single = kUnrolled ? row.count % 4 : row.count; single != 0; --single) {
    *output++ = Finite(kFunction(*a++, *b++));
  }
  if (kUnrolled && output != end) {
    do {
      const float results[] = {kFunction(a[0], b[0]), kFunction(a[1], b[1]), kFunction(a[2], b[2]),
                               kFunction(a[3], b[3])};
      output[0] = Finite(results[0]);
      output[1] = Finite(results[1]);
      output[2] = Finite(results[2]);
      output[3] = Finite(results[3]);
      a += 4, b += 4, output += 4;
    } while (output != end);
  }
  return Activate(call, row);
}

Outcome FloorDivRow(Call& /*call*/, const Row& row) {
  for (uint32_t index = 0; index < row.count; ++index) {
    const float divisor = static_cast<const float*>(row.second)[index];
    if (divisor == 0) return Outcome::kDivisionByZero;
    static_cast<float*>(row.output)[index] =
        FloorDivide(static_cast<const float*>(row.first)[index], divisor);
  }
  return Outcome::kDone;
}

template <Function kFunction, bool kUnrolled = !kSmallBuild>
MIDGE_INLINE Outcome Activated(Call& call) {
  return Broadcast(call, ActivatedRow<kFunction, kUnrolled>, sizeof(FloatBinaryParams));
}

}  // namespace

Outcome AddFloat32(Call& call) { return Activated<Sum>(call); }
Outcome SubFloat32(Call& call) { return Activated<Difference, false>(call); }
Outcome MulFloat32(Call& call) { return Activated<Product>(call); }
Outcome DivFloat32(Call& call) { return Activated<Quotient, false>(call); }
Outcome MaximumFloat32(Call& call) { return Broadcast(call, PlainRow<Larger>, 0); }
Outcome MinimumFloat32(Call& call) { return Broadcast(call, PlainRow<Smaller>, 0); }
Outcome SquaredDifferenceFloat32(Call& call) {
  return Broadcast(call, PlainRow<SquaredDifference>, 0);
}
Outcome PreluFloat32(Call& call) { return Broadcast(call, PlainRow<Prelu>, 0); }
Outcome FloorDivFloat32(Call& call) { return Broadcast(call, FloorDivRow, 0); }
Outcome FloorModFloat32(Call& call) { return Broadcast(call, PlainRow<FloorMod>, 0); }
Outcome PowFloat32(Call& call) { return Broadcast(call, PlainRow<Power>, 0); }

}  // namespace midge::portable
