// Fixed-point arithmetic that rounds as TFLM's reference kernels do. Where theirs overflows, this
// wraps, so no input is undefined.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

namespace midge {

// The real number multiplier * 2^(shift - 31). The multiplier is 0 or at least 2^30 in magnitude,
// and the shift is from -31 to 31.
struct Scale {
  int32_t multiplier;
  int32_t shift;
};

template <typename T>
constexpr T Min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
constexpr T Max(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
constexpr T Clamp(T value, T low, T high) {
  return Min(Max(value, low), high);
}

// `multiple` is a power of two.
constexpr uint32_t RoundUp(uint32_t value, uint32_t multiple) {
  return (value + multiple - 1) & ~(multiple - 1);
}

MIDGE_INLINE constexpr int32_t WrappingAdd(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
}

MIDGE_INLINE constexpr int32_t WrappingSub(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b));
}

MIDGE_INLINE constexpr int32_t WrappingMul(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) * static_cast<uint32_t>(b));
}

MIDGE_INLINE constexpr int32_t WrappingShiftLeft(int32_t value, int32_t bits) {
  return static_cast<int32_t>(static_cast<uint32_t>(value) << bits);
}

// Thumb-1 multiplies only to 32 bits, and its library's 64-bit product is slow. These two stand in.
constexpr int32_t MultiplyQ31ByHalves(int32_t a, int32_t b) {
  const int32_t a_low = a & 0xFFFF;
  const int32_t b_low = b & 0xFFFF;
  const uint32_t lowest = static_cast<uint32_t>(a_low) * static_cast<uint32_t>(b_low);
  const int32_t first = (a >> 16) * b_low + static_cast<int32_t>(lowest >> 16);
  const int32_t second = a_low * (b >> 16) + (first & 0xFFFF) + (1 << 14);
  return WrappingAdd(WrappingShiftLeft((a >> 16) * (b >> 16) + (first >> 16), 1), second >> 15);
}

constexpr uint64_t MultiplyByHalves(uint64_t value, int16_t multiplier) {
  const auto low = static_cast<uint32_t>(value);
  const int32_t first = static_cast<int32_t>(low & 0xFFFF) * multiplier;
  const int32_t second = static_cast<int32_t>(low >> 16) * multiplier + (first >> 16);
  const int32_t high =
      WrappingAdd(WrappingMul(static_cast<int32_t>(value >> 32), multiplier), second >> 16);
  return uint64_t{static_cast<uint32_t>(high)} << 32 | static_cast<uint32_t>(second) << 16 |
         static_cast<uint32_t>(first & 0xFFFF);
}

// a * b / 2^31, halves rounding up. The operands must not both be INT32_MIN.
MIDGE_INLINE constexpr int32_t MultiplyQ31(int32_t a, int32_t b) {
  if constexpr (MIDGE_HAS_THUMB1 != 0) return MultiplyQ31ByHalves(a, b);
  return static_cast<int32_t>((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

// value / 2^bits, halves rounding away from zero; `bits` is from 0 to 31.
MIDGE_INLINE constexpr int32_t RoundingShiftRight(int32_t value, int32_t bits) {
  const auto mask = static_cast<int32_t>((uint32_t{1} << bits) - 1);
  const int32_t threshold = (mask >> 1) + (value < 0 ? 1 : 0);
  return (value >> bits) + ((value & mask) > threshold ? 1 : 0);
}

// value * scale, rounded twice.
MIDGE_INLINE constexpr int32_t Requantize(int32_t value, Scale scale) {
  const int32_t left = scale.shift > 0 ? scale.shift : 0;
  return RoundingShiftRight(MultiplyQ31(WrappingShiftLeft(value, left), scale.multiplier),
                            left - scale.shift);
}

// A 48-bit accumulator times the scale's top 16 bits, rounded once. The shift must be below 15.
MIDGE_INLINE constexpr int32_t RequantizeWide(int64_t value, Scale scale) {
  const int32_t multiplier =
      scale.multiplier < 0x7FFF0000 ? (scale.multiplier + (1 << 15)) >> 16 : 0x7FFF;
  const int32_t bits = 15 - scale.shift;
  const uint64_t product =
      MIDGE_HAS_THUMB1 != 0
          ? MultiplyByHalves(static_cast<uint64_t>(value), static_cast<int16_t>(multiplier))
          : static_cast<uint64_t>(value) * static_cast<uint64_t>(multiplier);
  return static_cast<int32_t>(static_cast<int64_t>(product + (uint64_t{1} << (bits - 1))) >> bits);
}

}  // namespace midge
