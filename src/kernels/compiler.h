// What differs between compilers and cores. The instruction set is chosen here and nowhere else.
#pragma once

#include <stdint.h>

#if defined(__GNUC__)
#define MIDGE_INLINE inline __attribute__((always_inline))
#define MIDGE_INLINE_LAMBDA __attribute__((always_inline))
#define MIDGE_NOINLINE __attribute__((noinline))
#else
#define MIDGE_INLINE inline
#define MIDGE_INLINE_LAMBDA
#define MIDGE_NOINLINE
#endif

// The DSP kernels load words from any address, so -mno-unaligned-access turns them off.
#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__) && \
    defined(__ARM_FEATURE_UNALIGNED)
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

// Helium's kernels are GNU-style assembly. Its floating-point half is an option of the core.
#if MIDGE_DSP_ASM && defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN)
#define MIDGE_HAS_HELIUM 1
#else
#define MIDGE_HAS_HELIUM 0
#endif

#if MIDGE_HAS_HELIUM && (__ARM_FEATURE_MVE & 2) != 0
#define MIDGE_HAS_HELIUM_FLOAT 1
#else
#define MIDGE_HAS_HELIUM_FLOAT 0
#endif

// Armv6-M and Armv8-M Baseline.
#if defined(__thumb__) && !defined(__thumb2__)
#define MIDGE_HAS_THUMB1 1
#else
#define MIDGE_HAS_THUMB1 0
#endif

#if defined(__riscv) && defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e)
#define MIDGE_HAS_RV32 1
#else
#define MIDGE_HAS_RV32 0
#endif

#if defined(__FAST_MATH__)
#error "Midge's results are exact only under IEEE arithmetic: build it without -ffast-math."
#endif

namespace midge {

// A family of kernels.
enum class Isa : uint8_t { kPortable, kDsp, kHelium, kThumb1, kRv32 };

#if MIDGE_HAS_HELIUM
inline constexpr Isa kNativeIsa = Isa::kHelium;
#elif MIDGE_HAS_DSP
inline constexpr Isa kNativeIsa = Isa::kDsp;
#elif defined(__thumb__)  // Thumb-2 without the DSP kernels runs Thumb-1's, in their C++ form.
inline constexpr Isa kNativeIsa = Isa::kThumb1;
#elif MIDGE_HAS_RV32
inline constexpr Isa kNativeIsa = Isa::kRv32;
#else
inline constexpr Isa kNativeIsa = Isa::kPortable;
#endif

// Keeps a product from fusing with a following sum, which would round differently on some cores.
template <typename Real>
MIDGE_INLINE Real Unfused(Real value) {
  const volatile Real rounded = value;
  return rounded;
}

#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP) && (__ARM_FP & 4) != 0
// The same with no trip through memory.
MIDGE_INLINE float Unfused(float value) {
  __asm__("" : "+t"(value));
  return value;
}
#endif

}  // namespace midge
