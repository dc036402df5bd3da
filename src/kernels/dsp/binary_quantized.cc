#include "kernels/dsp/binary_quantized.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/simd.h"
#include "kernels/portable/broadcast.h"

// The loops take twelve registers and two memory operands, which only an optimising GCC can give.
#if MIDGE_DSP_ASM && defined(__OPTIMIZE__) && !defined(__clang__)
#define MIDGE_BINARY_ASM 1
#else
#define MIDGE_BINARY_ASM 0
#endif

namespace midge::dsp {
namespace {

using Params = portable::QuantizedBinaryParams;
using portable::Row;

// An input's scale, for a value that comes doubled, so that SMMULR rounds it as TFLM does.
struct InputScale {
  int32_t multiplier;
  int32_t power;
};

MIDGE_INLINE InputScale MakeInputScale(Scale scale) {
  // Equal scales make the factor one half. The one just below it gives the same integers.
  if (scale.shift == 0) return {INT32_MAX, INT32_MIN};
  return {scale.multiplier, Signed(0U - (1U << (32 + scale.shift)))};
}

// base + value / 2^bits, for a power of -2^(32 - bits). Halves round away from zero.
MIDGE_INLINE int32_t AddShifted(int32_t value, int32_t power, int32_t base) {
  return Smmlsr(value + (value >> 31), power, base);
}

MIDGE_INLINE FastScale OutputScale(const Params& params) {
  return {Signed(Bits(params.output_scale.multiplier) << 1),
          Signed(0U - (1U << (32 + params.output_scale.shift)))};
}

MIDGE_INLINE Outcome Activate(const Params& params, const Row& row) {
  if (params.max - params.min != UINT8_MAX) {
    ClampBytes(static_cast<int8_t*>(row.output), row.count, params.min, params.max);
  }
  return Outcome::kDone;
}

// One element. The assembly keeps to twelve registers, so that r7 and r9 may be reserved.
#define MIDGE_ADD_ONE                           \
  "ldrsb %[y], [%[b]], #1\n"                    \
  "ldrsb %[x], [%[a]], #1\n"                    \
  "add %[y], %[second_offset], %[y], lsl #21\n" \
  "add %[x], %[first_offset], %[x], lsl #19\n"  \
  "smmulr %[y], %[y], %[multiplier]\n"          \
  "add %[y], %[y], %[y], asr #31\n"             \
  "smmlsr %[y], %[y], %[second_power], %[x]\n" MIDGE_STORE

// Requantises y and stores it.
#define MIDGE_STORE                              \
  "smmlar %[y], %[y], %[fraction], %[y]\n"       \
  "add %[y], %[y], %[y], asr #31\n"              \
  "smmlsr %[y], %[y], %[power], %[zero_point]\n" \
  "ssat %[y], #8, %[y]\n"                        \
  "strb %[y], [%[output]], #1\n"

Outcome AddInt8Row(Call& call, const Row& row) {
  constexpr int32_t kFirstFactor = 1 << (portable::kSumHeadroom8 - 1);
  constexpr int32_t kSecondFactor = 1 << (portable::kSumHeadroom8 + 1);
  const auto& params = call.params<Params>();
  const int32_t first_offset = -params.zero_points[0] * kFirstFactor;
  const int32_t second_offset = -params.zero_points[1] * kSecondFactor;
  const InputScale second = MakeInputScale(params.input_scales[1]);
  const FastScale scale = OutputScale(params);
  const int32_t zero_point = params.output_zero_point;
  const auto* a = static_cast<const int8_t*>(row.first);
  const auto* b = static_cast<const int8_t*>(row.second);
  auto* output = static_cast<int8_t*>(row.output);
  const int8_t* const end = output + row.count;
#if MIDGE_BINARY_ASM
  uint32_t x = row.count;
  uint32_t y;
  // The count's two low bits choose where to enter the unrolled loop.
  // clang-format off
  __asm__ volatile(
      "lsls %[x], %[x], #31\n"
      "bcc 0f\n"
      "bmi 3f\n"
      "b 2f\n"
      "0: bmi 1f\n"
      "4:" MIDGE_ADD_ONE
      "3:" MIDGE_ADD_ONE
      "2:" MIDGE_ADD_ONE
      "1:" MIDGE_ADD_ONE
      "ldr %[x], %[end]\n"
      "cmp %[output], %[x]\n"
      "bne 4b\n"
      : [a] "+&r"(a), [b] "+&r"(b), [output] "+&r"(output), [x] "+&r"(x), [y] "=&r"(y)
      : [end] "m"(end), [first_offset] "r"(first_offset), [second_offset] "r"(second_offset),
        [multiplier] "r"(second.multiplier), [second_power] "r"(second.power),
        [fraction] "r"(scale.fraction), [power] "r"(scale.power), [zero_point] "r"(zero_point)
      : "cc", "memory");
  // clang-format on
#else
  do {
    const int32_t scaled = Smmulr(*b++ * kSecondFactor + second_offset, second.multiplier);
    const int32_t sum = AddShifted(scaled, second.power, *a++ * kFirstFactor + first_offset);
    *output++ = static_cast<int8_t>(Requantize(sum, scale, zero_point));
  } while (output != end);
#endif
  return Activate(params, row);
}

Outcome MulInt8Row(Call& call, const Row& row) {
  const auto& params = call.params<Params>();
  const int32_t first_offsets = BothHalves(-params.zero_points[0]);
  const int32_t second_offsets = BothHalves(-params.zero_points[1]);
  const FastScale scale = OutputScale(params);
  const int32_t zero_point = params.output_zero_point;
  const auto* a = static_cast<const int8_t*>(row.first);
  const auto* b = static_cast<const int8_t*>(row.second);
  auto* output = static_cast<int8_t*>(row.output);
  uint32_t singles = row.count;
#if MIDGE_BINARY_ASM
  if (singles >= 4) {
    const int8_t* const end = output + (singles & ~3U);
    int32_t even_a, odd_a, even_b, odd_b, y;
    // clang-format off
    __asm__ volatile(
        "1: ldr %[odd_a], [%[a]], #4\n"
        "ldr %[odd_b], [%[b]], #4\n"
        "ldr %[even_b], %[first_offsets]\n"
        "ldr %[y], %[second_offsets]\n"
        "sxtab16 %[even_a], %[even_b], %[odd_a]\n"
        "sxtab16 %[odd_a], %[even_b], %[odd_a], ror #8\n"
        "sxtab16 %[even_b], %[y], %[odd_b]\n"
        "sxtab16 %[odd_b], %[y], %[odd_b], ror #8\n"
        "smulbb %[y], %[even_a], %[even_b]\n" MIDGE_STORE
        "smulbb %[y], %[odd_a], %[odd_b]\n" MIDGE_STORE
        "smultt %[y], %[even_a], %[even_b]\n" MIDGE_STORE
        "smultt %[y], %[odd_a], %[odd_b]\n" MIDGE_STORE
        "cmp %[output], %[end]\n"
        "bne 1b\n"
        : [a] "+&r"(a), [b] "+&r"(b), [output] "+&r"(output), [even_a] "=&r"(even_a),
          [odd_a] "=&r"(odd_a), [even_b] "=&r"(even_b), [odd_b] "=&r"(odd_b), [y] "=&r"(y)
        : [first_offsets] "m"(first_offsets), [second_offsets] "m"(second_offsets), [end] "r"(end),
          [fraction] "r"(scale.fraction), [power] "r"(scale.power), [zero_point] "r"(zero_point)
        : "cc", "memory");
    // clang-format on
    singles = row.count & 3;
  }
#endif
  for (; singles != 0; --singles) {
    const int32_t product = Smulbb(*a++ + first_offsets, *b++ + second_offsets);
    *output++ = static_cast<int8_t>(Requantize(product, scale, zero_point));
  }
  return Activate(params, row);
}

#undef MIDGE_ADD_ONE
#undef MIDGE_STORE
#undef MIDGE_BINARY_ASM

// An input less its zero point, times `factor`, which holds the headroom and the doubling.
MIDGE_INLINE int32_t Align(int32_t value, int32_t factor, InputScale scale, int32_t base) {
  return AddShifted(Smmulr(value * factor, scale.multiplier), scale.power, base);
}

Outcome SubInt8Row(Call& call, const Row& row) {
  const auto& params = call.params<Params>();
  const InputScale first = MakeInputScale(params.input_scales[0]);
  const InputScale second = MakeInputScale(params.input_scales[1]);
  const FastScale scale = OutputScale(params);
  const int32_t factor = 2 << params.headroom;
  const auto* a = static_cast<const int8_t*>(row.first);
  const auto* b = static_cast<const int8_t*>(row.second);
  auto* output = static_cast<int8_t*>(row.output);
  const int8_t* const end = output + row.count;
  do {
    const int32_t subtrahend = Align(*b++ - params.zero_points[1], factor, second, 0);
    int32_t value = Align(*a++ - params.zero_points[0], factor, first, -subtrahend);
    // Only a difference that will be squared has less headroom.
    if (factor != 2 << portable::kSumHeadroom8) value *= value;
    *output++ = static_cast<int8_t>(Requantize(value, scale, params.output_zero_point));
  } while (output != end);
  return Activate(params, row);
}

template <typename Combine>
MIDGE_INLINE Outcome Int16Row(const Params& params, const Row& row, Combine combine) {
  const FastScale scale = OutputScale(params);
  const int32_t low = params.min;
  const int32_t high = params.max;
  const auto* a = static_cast<const int16_t*>(row.first);
  const auto* b = static_cast<const int16_t*>(row.second);
  auto* output = static_cast<int16_t*>(row.output);
  const int16_t* const end = output + row.count;
  do {
    const int32_t value = combine(*a++, *b++);
    const int32_t scaled = AddShifted(Smmlar(value, scale.fraction, value), scale.power, 0);
    *output++ = static_cast<int16_t>(Clamp(scaled, low, high));
  } while (output != end);
  return Outcome::kDone;
}

Outcome AddInt16Row(Call& call, const Row& row) {
  const auto& params = call.params<Params>();
  const InputScale second = MakeInputScale(params.input_scales[1]);
  return Int16Row(params, row, [second](int32_t a, int32_t b) {
    return Align(b, 2 << portable::kSumHeadroom16, second,
                 a * (1 << (portable::kSumHeadroom16 - 1)));
  });
}

Outcome SubInt16Row(Call& call, const Row& row) {
  const auto& params = call.params<Params>();
  const InputScale first = MakeInputScale(params.input_scales[0]);
  const InputScale second = MakeInputScale(params.input_scales[1]);
  return Int16Row(params, row, [first, second](int32_t a, int32_t b) {
    constexpr int32_t kFactor = 2 << portable::kSumHeadroom16;
    return Align(a, kFactor, first, -Align(b, kFactor, second, 0));
  });
}

Outcome MulInt16Row(Call& call, const Row& row) {
  return Int16Row(call.params<Params>(), row, [](int32_t a, int32_t b) { return a * b; });
}

}  // namespace

Outcome AddInt8(Call& call) { return portable::Broadcast(call, AddInt8Row, sizeof(Params)); }
Outcome AddInt16(Call& call) { return portable::Broadcast(call, AddInt16Row, sizeof(Params)); }
Outcome SubInt8(Call& call) { return portable::Broadcast(call, SubInt8Row, sizeof(Params)); }
Outcome SubInt16(Call& call) { return portable::Broadcast(call, SubInt16Row, sizeof(Params)); }
Outcome SquaredDifferenceInt8(Call& call) { return SubInt8(call); }
Outcome MulInt8(Call& call) { return portable::Broadcast(call, MulInt8Row, sizeof(Params)); }
Outcome MulInt16(Call& call) { return portable::Broadcast(call, MulInt16Row, sizeof(Params)); }

}  // namespace midge::dsp
