#include "kernels/helium/row_product.h"

#include "kernels/fixed_point.h"
#include "kernels/helium/assembly.h"
#include "kernels/helium/blocks.h"
#include "kernels/helium/product.h"

namespace midge::helium {
namespace {

using namespace product_operand;

// Past the last unit, these repeat it.
template <typename Weight>
struct FourRows {
  MIDGE_INLINE FourRows(const Weight* first, uint32_t depth, uint32_t units)
      : a(first),
        b(units > 1 ? a + depth : a),
        c(units > 2 ? b + depth : b),
        d(units > 3 ? c + depth : c) {}

  const Weight* a;
  const Weight* b;
  const Weight* c;
  const Weight* d;
};

// Calls compute(input, unit, units, output) for each block of up to four units.
template <typename T, typename Compute>
MIDGE_INLINE void ForEachBlock(const Call& call, const void* rows, uint32_t first, uint32_t count,
                               Compute compute) {
  const auto& params = call.params<ProductParams>();
  const uint32_t begin = params.one_row != 0 ? 4 * call.begin : 0;
  const uint32_t end = params.one_row != 0 ? Min(4 * call.end, params.units) : params.units;
  const auto* input = static_cast<const T*>(rows);
  T* output = call.operand<T>(kOutput) + first * params.units;
  for (; count != 0; --count, input += params.depth, output += params.units) {
    for (uint32_t unit = begin; unit < end; unit += 4) {
      compute(input, unit, Min<uint32_t>(end - unit, 4), output + unit);
    }
  }
}

// `bias` may be null.
MIDGE_INLINE void ComputeFloats(const ProductParams& params, const float* input,
                                FourRows<float> rows, const float* bias, uint32_t units,
                                float* output) {
#if MIDGE_HAS_HELIUM_FLOAT
  register FloatLanes sums __asm__("q0");
  __asm__(
      "vmov.i32 q0, #0\n"
      "vmov.i32 q1, #0\n"
      "vmov.i32 q2, #0\n"
      "vmov.i32 q3, #0\n"
      "dlstp.32 lr, %[depth]\n"
      "1: vldrw.32 q4, [%[input]], #16\n"
      "vldrw.32 q5, [%[a]], #16\n"
      "vfma.f32 q0, q4, q5\n"
      "vldrw.32 q5, [%[b]], #16\n"
      "vfma.f32 q1, q4, q5\n"
      "vldrw.32 q5, [%[c]], #16\n"
      "vfma.f32 q2, q4, q5\n"
      "vldrw.32 q5, [%[d]], #16\n"
      "vfma.f32 q3, q4, q5\n"
      "letp lr, 1b\n"
      "vadd.f32 s16, s0, s1\n"
      "vadd.f32 s17, s4, s5\n"
      "vadd.f32 s18, s8, s9\n"
      "vadd.f32 s19, s12, s13\n"
      "vadd.f32 s0, s2, s3\n"
      "vadd.f32 s1, s6, s7\n"
      "vadd.f32 s2, s10, s11\n"
      "vadd.f32 s3, s14, s15\n"
      "vadd.f32 q0, q0, q4\n"
      : "=&w"(sums), [input] "+&r"(input), [a] "+&r"(rows.a), [b] "+&r"(rows.b), [c] "+&r"(rows.c),
        [d] "+&r"(rows.d)
      : [depth] "r"(params.depth)
      : "lr", "q1", "q2", "q3", "q4", "q5", "memory");
  __asm__ volatile(
      "cmp %[bias], #0\n"
      "beq 1f\n"
      "vctp.32 %[units]\n"
      "vpstt\n"
      "vldrwt.32 q1, [%[bias]]\n"
      "vaddt.f32 q0, q0, q1\n"
      "1: vdup.32 q1, %[min]\n"
      MIDGE_HELIUM_CLAMP_FLOATS("q0", "q1")
      "vctp.32 %[units]\n"
      "vpst\n"
      "vstrwt.32 q0, [%[output]]\n"
      : "+w"(sums)
      : [bias] "r"(bias), [units] "r"(units), [output] "r"(output), [min] "r"(params.min.integer),
        [max] "r"(params.max.integer)
      : "q1", MIDGE_HELIUM_PREDICATE, "cc", "memory");
#else
  // Helium's floating-point half is an option.
  for (uint32_t unit = 0; unit < units; ++unit) {
    float sum = 0;
    for (uint32_t i = 0; i < params.depth; ++i) sum += input[i] * *rows.a++;
    output[unit] =
        Clamp(bias != nullptr ? sum + bias[unit] : sum, params.min.real, params.max.real);
  }
#endif
}

void MultiplyFloats(const Call& call, const void* rows, uint32_t first, uint32_t count) {
  const auto& params = call.params<ProductParams>();
  const auto* filter = call.operand<const float>(kFilter);
  const auto* bias = call.operand<const float>(kBias);
  ForEachBlock<float>(call, rows, first, count,
                      [&](const float* input, uint32_t unit, uint32_t units, float* output) {
                        ComputeFloats(params, input,
                                      {filter + unit * params.depth, params.depth, units},
                                      bias != nullptr ? bias + unit : nullptr, units, output);
                      });
}

// So many products of an int16 and an int8 always fit 32 bits.
constexpr uint32_t kChunk = 504;

// Sums `count` products for each row. A multiple of 8 moves the rows on by as many.
MIDGE_INLINE void SumProducts(const int16_t* input, FourRows<int8_t>& rows, uint32_t count,
                              int32_t (&sums)[4]) {
#if MIDGE_HAS_HELIUM
  // Sums need even registers, and loads that widen need low ones.
  register int32_t first __asm__("r0") = 0;
  register int32_t second __asm__("r2") = 0;
  register int32_t third __asm__("r4") = 0;
  register int32_t fourth __asm__("r8") = 0;
  register const int8_t* a __asm__("r1") = rows.a;
  register const int8_t* b __asm__("r3") = rows.b;
  register const int8_t* c __asm__("r5") = rows.c;
  register const int8_t* d __asm__("r6") = rows.d;
  register const int16_t* values __asm__("r10") = input;
  register uint32_t products __asm__("r12") = count;
  __asm__(
      "dlstp.16 lr, %[count]\n"
      "1: vldrh.s16 q0, [%[input]], #16\n"
      "vldrb.s16 q1, [r1], #8\n"
      "vmladava.s16 r0, q0, q1\n"
      "vldrb.s16 q1, [r3], #8\n"
      "vmladava.s16 r2, q0, q1\n"
      "vldrb.s16 q1, [r5], #8\n"
      "vmladava.s16 r4, q0, q1\n"
      "vldrb.s16 q1, [r6], #8\n"
      "vmladava.s16 r8, q0, q1\n"
      "letp lr, 1b\n"
      : "+&r"(first), "+&r"(second), "+&r"(third), "+&r"(fourth), "+&r"(a), "+&r"(b), "+&r"(c),
        "+&r"(d), [input] "+&r"(values)
      : [count] "r"(products)
      : "lr", "q0", "q1", "memory");
  rows.a = a, rows.b = b, rows.c = c, rows.d = d;
  sums[0] = first, sums[1] = second, sums[2] = third, sums[3] = fourth;
#else
  NeedsHelium(input, rows, count, sums);
#endif
}

void MultiplyInt16(const Call& call, const void* rows, uint32_t first, uint32_t count) {
  const auto& params = call.params<ProductParams>();
  const auto* filter = call.operand<const int8_t>(kFilter);
  const auto* bias = call.operand<const int64_t>(kBias);
  const auto* scales = call.operand<const Scale>(kScales);
  ForEachBlock<int16_t>(
      call, rows, first, count,
      [&](const int16_t* input, uint32_t unit, uint32_t units, int16_t* output) {
        uint64_t sums[4];
        sums[0] = sums[1] = sums[2] = sums[3] = 0;
        FourRows<int8_t> weights(filter + unit * params.depth, params.depth, units);
        for (uint32_t done = 0; done < params.depth; done += kChunk) {
          int32_t parts[4];
          SumProducts(input + done, weights, Min(params.depth - done, kChunk), parts);
          for (uint32_t i = 0; i < 4; ++i) sums[i] += static_cast<uint64_t>(parts[i]);
        }
        for (uint32_t i = 0; i < units; ++i, ++unit) {
          const uint64_t sum = sums[i] + (bias != nullptr ? static_cast<uint64_t>(bias[unit]) : 0);
          const int32_t scaled =
              RequantizeWide(static_cast<int64_t>(sum), scales[unit * params.per_channel]);
          output[i] = static_cast<int16_t>(Clamp(WrappingAdd(scaled, params.output_zero_point),
                                                 params.min.integer, params.max.integer));
        }
      });
}

MIDGE_INLINE void StoreSmallSums(const ProductParams& params, const int32_t (&sums)[4],
                                 const int64_t* bias, const int32_t* multipliers,
                                 const int8_t* shifts, int16_t* output) {
#if MIDGE_HAS_HELIUM
  IntegerLanes lanes = {sums[0], sums[1], sums[2], sums[3]};
  // Dropping low bits before a rounding shift does not change its result.
  __asm__ volatile(
      "vld20.32 {q0, q1}, [%[bias]]\n"
      "vld21.32 {q0, q1}, [%[bias]]\n"
      "vadd.i32 q0, q0, %q[lanes]\n"
      "vldrw.32 q1, [%[multipliers]]\n"
      "vqdmulh.s32 q0, q0, q1\n"
      "vldrb.s32 q1, [%[shifts]]\n"
      "vrshl.s32 %q[lanes], q0, q1\n"
      : [lanes] "+&w"(lanes)
      : [bias] "r"(bias), [multipliers] "r"(multipliers), [shifts] "l"(shifts)
      : "q0", "q1", "memory");
  __asm__ volatile(
      "vadd.i32 q0, %q[lanes], %[zero_point]\n"
      "vmax.s32 q0, q0, %q[min]\n"
      "vmin.s32 q0, q0, %q[max]\n"
      "vstrh.32 q0, [%[output]]\n"
      :
      : [lanes] "w"(lanes), [zero_point] "r"(int32_t{params.output_zero_point}),
        [min] "w"(IntegerLanes{} + params.min.integer),
        [max] "w"(IntegerLanes{} + params.max.integer), [output] "l"(output)
      : "q0", "memory");
#else
  NeedsHelium(params, sums, bias, multipliers, shifts, output);
#endif
}

void MultiplySmallInt16(const Call& call, const void* rows, uint32_t first, uint32_t count) {
  static constexpr int64_t kNoBias[4] = {};
  const auto& params = call.params<ProductParams>();
  const auto* filter = call.operand<const int8_t>(kFilter);
  const auto* bias = call.operand<const int64_t>(kBias);
  const CompactScales scales = {call.operand<const int32_t>(kScales),
                                params.per_channel != 0 ? params.units : kSharedScaleCopies};
  ForEachBlock<int16_t>(call, rows, first, count,
                        [&](const int16_t* input, uint32_t unit, uint32_t units, int16_t* output) {
                          // The last block ends at the last unit.
                          unit -= 4 - units;
                          FourRows<int8_t> weights(filter + unit * params.depth, params.depth, 4);
                          int32_t sums[4];
                          SumProducts(input, weights, params.depth, sums);
                          const uint32_t scale = unit * params.per_channel;
                          StoreSmallSums(params, sums, bias != nullptr ? bias + unit : kNoBias,
                                         scales.multipliers + scale, scales.shifts() + scale,
                                         output - (4 - units));
                        });
}

}  // namespace

Outcome RowsSmallInt16(Call& call) {
  return ForRowsInRange(call, sizeof(int16_t), MultiplySmallInt16);
}

Outcome RowsFloat32(Call& call) { return ForRowsInRange(call, sizeof(float), MultiplyFloats); }

Outcome RowsInt16(Call& call) { return ForRowsInRange(call, sizeof(int16_t), MultiplyInt16); }

}  // namespace midge::helium
