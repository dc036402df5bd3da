// The instructions of the Arm DSP extension that the tuned kernels use, under their own names.
// Each is one instruction on a core that has it, and plain C++ anywhere else, so that the same
// kernels run on the host under the sanitizers. Sums wrap, as they do on the core.
//
// Two halfwords or four bytes travel in an int32_t, the first in the lowest bits.
#pragma once

#include <stdint.h>
#include <string.h>

#include "kernels/compiler.h"

#if MIDGE_HAS_DSP && !MIDGE_DSP_ASM
#define MIDGE_DSP_ACLE 1
#include <arm_acle.h>
#else
#define MIDGE_DSP_ACLE 0
#endif

namespace midge::dsp {

// Loads and stores at any alignment. They stay single instructions under -fno-builtin.

template <typename T>
MIDGE_INLINE T LoadUnaligned(const void* from) {
#if defined(__GNUC__)
  struct __attribute__((packed, may_alias)) Box {
    T value;
  };
  return static_cast<const Box*>(from)->value;
#else
  T value;
  memcpy(&value, from, sizeof value);
  return value;
#endif
}

template <typename T>
MIDGE_INLINE void StoreUnaligned(void* to, T value) {
#if defined(__GNUC__)
  struct __attribute__((packed, may_alias)) Box {
    T value;
  };
  static_cast<Box*>(to)->value = value;
#else
  memcpy(to, &value, sizeof value);
#endif
}

MIDGE_INLINE int32_t LoadWord(const void* from) { return LoadUnaligned<int32_t>(from); }
MIDGE_INLINE void StoreWord(void* to, int32_t word) { StoreUnaligned(to, word); }

// Lanes.

MIDGE_INLINE uint32_t Bits(int32_t word) { return static_cast<uint32_t>(word); }
MIDGE_INLINE int32_t Signed(uint32_t bits) { return static_cast<int32_t>(bits); }
MIDGE_INLINE int32_t Bottom(int32_t pair) { return static_cast<int16_t>(pair); }
MIDGE_INLINE int32_t Top(int32_t pair) { return pair >> 16; }
MIDGE_INLINE int32_t Byte(int32_t quad, int lane) {
  return static_cast<int8_t>(quad >> (8 * lane));
}
// The low halves of both arguments.
MIDGE_INLINE int32_t Pair(int32_t bottom, int32_t top) {
  return Signed((Bits(bottom) & 0xffffu) | Bits(top) << 16);
}
MIDGE_INLINE int32_t BothHalves(int32_t value) { return Pair(value, value); }
MIDGE_INLINE int32_t AllBytes(int32_t value) { return Signed((Bits(value) & 0xffu) * 0x01010101u); }
MIDGE_INLINE int32_t Ror(int32_t word, int bits) {
  return Signed(Bits(word) >> bits | Bits(word) << (-bits & 31));
}
MIDGE_INLINE int32_t AddWrapping(int32_t a, int32_t b) { return Signed(Bits(a) + Bits(b)); }

// MIDGE_DSP_OPn(name, assembly, intrinsic, plain) defines a function of the words a, b and c in
// whichever of the three spellings this compiler takes.
#if MIDGE_DSP_ASM
#define MIDGE_DSP_BODY(assembly, intrinsic, plain, ...) \
  int32_t result;                                       \
  __asm__(assembly : "=r"(result) : __VA_ARGS__);       \
  return result;
#elif MIDGE_DSP_ACLE
#define MIDGE_DSP_BODY(assembly, intrinsic, plain, ...) return static_cast<int32_t>(intrinsic);
#else
#define MIDGE_DSP_BODY(assembly, intrinsic, plain, ...) return plain;
#endif
#define MIDGE_DSP_OP1(name, assembly, intrinsic, plain) \
  MIDGE_INLINE int32_t name(int32_t a) { MIDGE_DSP_BODY(assembly, intrinsic, plain, "r"(a)) }
#define MIDGE_DSP_OP2(name, assembly, intrinsic, plain)        \
  MIDGE_INLINE int32_t name(int32_t a, int32_t b) {            \
    MIDGE_DSP_BODY(assembly, intrinsic, plain, "r"(a), "r"(b)) \
  }
#define MIDGE_DSP_OP3(name, assembly, intrinsic, plain)                \
  MIDGE_INLINE int32_t name(int32_t a, int32_t b, int32_t c) {         \
    MIDGE_DSP_BODY(assembly, intrinsic, plain, "r"(a), "r"(b), "r"(c)) \
  }

MIDGE_INLINE int32_t Saturate(int64_t value, int32_t low, int32_t high) {
  return value < low ? low : value > high ? high : static_cast<int32_t>(value);
}
MIDGE_INLINE int32_t HighWord(uint64_t value) { return Signed(static_cast<uint32_t>(value >> 32)); }
MIDGE_INLINE uint64_t LongProduct(int32_t a, int32_t b) {
  return static_cast<uint64_t>(int64_t{a} * b);
}

// clang-format off
// Bytes 0 and 2 (with Ror8: 1 and 3) as two halfwords; the "a" forms add them to the pair a.
MIDGE_DSP_OP1(Sxtb16, "sxtb16 %0, %1", __sxtb16(a), Pair(Byte(a, 0), Byte(a, 2)))
MIDGE_DSP_OP1(Sxtb16Ror8, "sxtb16 %0, %1, ror #8", __sxtb16(Ror(a, 8)), Sxtb16(Ror(a, 8)))
MIDGE_DSP_OP1(Uxtb16, "uxtb16 %0, %1", a & 0x00ff00ff, a & 0x00ff00ff)
MIDGE_DSP_OP1(Uxtb16Ror8, "uxtb16 %0, %1, ror #8", Uxtb16(a >> 8), Uxtb16(a >> 8))
MIDGE_DSP_OP2(Sxtab16, "sxtab16 %0, %1, %2", __sxtab16(a, b),
              Pair(Bottom(a) + Byte(b, 0), Top(a) + Byte(b, 2)))
MIDGE_DSP_OP2(Sxtab16Ror8, "sxtab16 %0, %1, %2, ror #8", __sxtab16(a, Ror(b, 8)),
              Sxtab16(a, Ror(b, 8)))
MIDGE_DSP_OP2(Uxtab16, "uxtab16 %0, %1, %2", __sadd16(a, Uxtb16(b)),
              Pair(Bottom(a) + (b & 0xff), Top(a) + (Top(b) & 0xff)))
MIDGE_DSP_OP2(Uxtab16Ror8, "uxtab16 %0, %1, %2, ror #8", Uxtab16(a, b >> 8),
              Uxtab16(a, b >> 8))

// The bottom halves of a and b, and their top halves, each with a's first.
MIDGE_DSP_OP2(PackBottoms, "pkhbt %0, %1, %2, lsl #16", Pair(a, b), Pair(a, b))
MIDGE_DSP_OP2(PackTops, "pkhtb %0, %2, %1, asr #16", Pair(Top(a), Top(b)), Pair(Top(a), Top(b)))

// Halfword by halfword.
MIDGE_DSP_OP2(Sadd16, "sadd16 %0, %1, %2", __sadd16(a, b),
              Pair(Bottom(a) + Bottom(b), Top(a) + Top(b)))
MIDGE_DSP_OP2(Ssub16, "ssub16 %0, %1, %2", __ssub16(a, b),
              Pair(Bottom(a) - Bottom(b), Top(a) - Top(b)))
MIDGE_DSP_OP2(Qadd16, "qadd16 %0, %1, %2", __qadd16(a, b),
              Pair(Saturate(Bottom(a) + Bottom(b), INT16_MIN, INT16_MAX),
                   Saturate(Top(a) + Top(b), INT16_MIN, INT16_MAX)))
MIDGE_DSP_OP2(Qsub16, "qsub16 %0, %1, %2", __qsub16(a, b),
              Pair(Saturate(Bottom(a) - Bottom(b), INT16_MIN, INT16_MAX),
                   Saturate(Top(a) - Top(b), INT16_MIN, INT16_MAX)))

// One half of a times one half of b (B is bottom, T is top), plus c.
MIDGE_DSP_OP2(Smulbb, "smulbb %0, %1, %2", Bottom(a) * Bottom(b), Bottom(a) * Bottom(b))
MIDGE_DSP_OP2(Smulbt, "smulbt %0, %1, %2", Bottom(a) * Top(b), Bottom(a) * Top(b))
MIDGE_DSP_OP2(Smultt, "smultt %0, %1, %2", Top(a) * Top(b), Top(a) * Top(b))
MIDGE_DSP_OP3(Smlabb, "smlabb %0, %1, %2, %3", __smlabb(a, b, c), AddWrapping(Smulbb(a, b), c))
MIDGE_DSP_OP3(Smlabt, "smlabt %0, %1, %2, %3", __smlabt(a, b, c), AddWrapping(Smulbt(a, b), c))
MIDGE_DSP_OP3(Smlatb, "smlatb %0, %1, %2, %3", __smlatb(a, b, c), Smlabt(b, a, c))
MIDGE_DSP_OP3(Smlatt, "smlatt %0, %1, %2, %3", __smlatt(a, b, c), AddWrapping(Smultt(a, b), c))

// The dot product of two pairs, plus c; the x form crosses them.
MIDGE_DSP_OP2(Smuad, "smuad %0, %1, %2", __smuad(a, b), Smlabb(a, b, Smultt(a, b)))
MIDGE_DSP_OP3(Smlad, "smlad %0, %1, %2, %3", __smlad(a, b, c), AddWrapping(Smuad(a, b), c))
MIDGE_DSP_OP3(Smladx, "smladx %0, %1, %2, %3", __smladx(a, b, c), Smlad(a, Ror(b, 16), c))

// The high word of a * b, plus c; the r forms round to nearest, halves upwards.
MIDGE_DSP_OP2(Smmul, "smmul %0, %1, %2", HighWord(LongProduct(a, b)), HighWord(LongProduct(a, b)))
MIDGE_DSP_OP2(Smmulr, "smmulr %0, %1, %2", HighWord(LongProduct(a, b) + 0x80000000u),
              HighWord(LongProduct(a, b) + 0x80000000u))
MIDGE_DSP_OP3(Smmla, "smmla %0, %1, %2, %3", AddWrapping(Smmul(a, b), c),
              AddWrapping(Smmul(a, b), c))
MIDGE_DSP_OP3(Smmlar, "smmlar %0, %1, %2, %3", AddWrapping(Smmulr(a, b), c),
              AddWrapping(Smmulr(a, b), c))

// c minus that high word, rounded likewise.
MIDGE_DSP_OP3(Smmlsr, "smmlsr %0, %1, %2, %3",
              AddWrapping(HighWord(0x80000000u - LongProduct(a, b)), c),
              AddWrapping(HighWord(0x80000000u - LongProduct(a, b)), c))

MIDGE_DSP_OP2(Qadd, "qadd %0, %1, %2", __qadd(a, b), Saturate(int64_t{a} + b, INT32_MIN, INT32_MAX))
MIDGE_DSP_OP2(Qsub, "qsub %0, %1, %2", __qsub(a, b), Saturate(int64_t{a} - b, INT32_MIN, INT32_MAX))

// Clamped to int8_t, int16_t and uint8_t; the last clamps each half to int8_t.
MIDGE_DSP_OP1(Ssat8, "ssat %0, #8, %1", __ssat(a, 8), Saturate(a, INT8_MIN, INT8_MAX))
MIDGE_DSP_OP1(Ssat16, "ssat %0, #16, %1", __ssat(a, 16), Saturate(a, INT16_MIN, INT16_MAX))
MIDGE_DSP_OP1(Usat8, "usat %0, #8, %1", __usat(a, 8), Saturate(a, 0, UINT8_MAX))
MIDGE_DSP_OP1(Ssat8Halves, "ssat16 %0, #8, %1", __ssat16(a, 8),
              Pair(Ssat8(Bottom(a)), Ssat8(Top(a))))
// clang-format on

// The dot product of two pairs, added to 64 bits.
MIDGE_INLINE int64_t Smlald(int32_t a, int32_t b, int64_t sum) {
#if MIDGE_DSP_ASM
  __asm__("smlald %Q0, %R0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif MIDGE_DSP_ACLE
  return __smlald(a, b, sum);
#else
  const int64_t products = int64_t{Smulbb(a, b)} + Smultt(a, b);
  return static_cast<int64_t>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(products));
#endif
}

// In each signed byte, that of `if_so` where a >= b and that of `if_not` elsewhere. The comparison
// and the choice share one statement because the flags between them are unknown to the compiler.
MIDGE_INLINE int32_t SelectBytes(int32_t a, int32_t b, int32_t if_so, int32_t if_not) {
#if MIDGE_DSP_ASM
  int32_t result;
  __asm__("ssub8 %0, %1, %2\n\tsel %0, %3, %4"
          : "=&r"(result)
          : "r"(a), "r"(b), "r"(if_so), "r"(if_not)
          : "cc");
  return result;
#elif MIDGE_DSP_ACLE
  static_cast<void>(__ssub8(a, b));
  return Signed(__sel(Bits(if_so), Bits(if_not)));
#else
  uint32_t mask = 0;
  for (int lane = 0; lane < 4; ++lane) {
    if (Byte(a, lane) >= Byte(b, lane)) mask |= 0xffu << (8 * lane);
  }
  return Signed((Bits(if_so) & mask) | (Bits(if_not) & ~mask));
#endif
}
MIDGE_INLINE int32_t MaxBytes(int32_t a, int32_t b) { return SelectBytes(a, b, a, b); }
MIDGE_INLINE int32_t MinBytes(int32_t a, int32_t b) { return SelectBytes(a, b, b, a); }

#undef MIDGE_DSP_BODY
#undef MIDGE_DSP_OP1
#undef MIDGE_DSP_OP2
#undef MIDGE_DSP_OP3

}  // namespace midge::dsp
