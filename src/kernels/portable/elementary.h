// Float functions that libm would spend seven kilobytes on. They treat infinities and NaNs as it
// does.
#pragma once

#include <math.h>

#include "kernels/compiler.h"

namespace midge::portable {

// ---- Exact, so the same on every core. ----

MIDGE_INLINE float SquareRoot(float x) {
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP) && (__ARM_FP & 4) != 0
  // sqrtf would link errno as well.
  __asm__("vsqrt.f32 %0, %0" : "+t"(x));
  return x;
#else
  return sqrtf(x);
#endif
}

// As fmodf: it has the sign of `a`.
float Remainder(float a, float b);
// The floor of the unrounded quotient, where that is below 2^24 in magnitude.
float FloorDivide(float a, float b);

// ---- For float results only. ----

// These three are good to a few units in the last place.
float Sine(float x);
float Cosine(float x);
float Log(float x);
// The relative error grows with the result's logarithm, to at most 2e-5.
float Power(float base, float exponent);

}  // namespace midge::portable
