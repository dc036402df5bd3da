// What differs between compilers and cores. The instruction set is chosen here and nowhere else.
#pragma once

#include <stdint.h>

#if defined(__GNUC__)
#define MIDGE_INLINE inline __attribute__((always_inline))
#define MIDGE_NOINLINE __attribute__((noinline))
#else
#define MIDGE_INLINE inline
#define MIDGE_NOINLINE
#endif

#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__)
#define MIDGE_HAS_DSP 1
#else
#define MIDGE_HAS_DSP 0
#endif

// Whether inner loops may be GNU-style assembly. MIDGE_NO_ASM selects their intrinsic versions.
#if MIDGE_HAS_DSP && defined(__GNUC__) && !defined(MIDGE_NO_ASM)
#define MIDGE_DSP_ASM 1
#else
#define MIDGE_DSP_ASM 0
#endif

#if defined(__FAST_MATH__)
#error "Midge's results are exact only under IEEE arithmetic: build it without -ffast-math."
#endif

namespace midge {

// A family of kernels.
enum class Isa : uint8_t { kPortable, kDsp };

inline constexpr Isa kNativeIsa = MIDGE_HAS_DSP ? Isa::kDsp : Isa::kPortable;

// Keeps a product from fusing with a following sum, which would round differently on some cores.
template <typename Real>
MIDGE_INLINE Real Unfused(Real value) {
  const volatile Real rounded = value;
  return rounded;
}

}  // namespace midge
