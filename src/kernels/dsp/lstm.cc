#include "kernels/dsp/lstm.h"

#include "kernels/dsp/any_scale.h"

namespace midge::dsp {
namespace {

using namespace lstm_operand;

// The parts of scratch.
struct Workspace {
  MIDGE_INLINE Workspace(const Call& call, uint32_t cells)
      : gate(call.operand<int16_t>(kScratch)),
        sums(call.operand<int32_t>(kScratch) + 2 * cells),
        widened(sums + cells) {}

  int16_t* gate;
  int32_t* sums;
  int32_t* widened;
};

MIDGE_INLINE void AddToGate(int16_t& gate, int32_t part) {
  gate = static_cast<int16_t>(Qadd16(gate, Ssat16(part)));
}

// Scales sums + offsets, and adds that to the gate. There are at least two.
MIDGE_INLINE void AddSums(int16_t* gate, const int32_t* sums, const int32_t* offsets,
                          uint32_t count, const Scale& exact) {
  const AnyScale scale(exact);
  if (count % 2 != 0) {
    --count;
    AddToGate(gate[count], scale.Apply(WrappingAdd(sums[count], offsets[count])));
  }
#if MIDGE_DSP_ASM
  int32_t a, b, c, d;
  __asm__ volatile(
      "1: ldr %[b], [%[sums], #4]\n"
      "ldr %[d], [%[offsets], #4]\n"
      "ldr %[a], [%[sums]], #8\n"
      "ldr %[c], [%[offsets]], #8\n"
      "add %[a], %[c]\n"
      "add %[b], %[d]\n"
      "lsl %[a], %[left]\n"
      "lsl %[b], %[left]\n"
      "smmlar %[a], %[a], %[fraction], %[a]\n"
      "smmlar %[b], %[b], %[fraction], %[b]\n"
      "movs %[c], #0\n"
      "cmp %[power], #0\n"
      "itttt ne\n"
      "addne %[a], %[a], %[a], asr #31\n"
      "addne %[b], %[b], %[b], asr #31\n"
      "smmlsrne %[a], %[a], %[power], %[c]\n"
      "smmlsrne %[b], %[b], %[power], %[c]\n"
      "ssat %[a], #16, %[a]\n"
      "ssat %[b], #16, %[b]\n"
      "ldr %[c], [%[gate]]\n"
      "pkhbt %[a], %[a], %[b], lsl #16\n"
      "qadd16 %[a], %[a], %[c]\n"
      "str %[a], [%[gate]], #4\n"
      "subs %[count], #2\n"
      "bne 1b\n"
      : [gate] "+&r"(gate), [sums] "+&r"(sums), [offsets] "+&r"(offsets), [count] "+&r"(count),
        [a] "=&r"(a), [b] "=&r"(b), [c] "=&r"(c), [d] "=&r"(d)
      : [left] "r"(scale.left), [fraction] "r"(scale.fraction), [power] "r"(scale.power)
      : "cc", "memory");
#else
  for (uint32_t i = 0; i < count; ++i) {
    AddToGate(gate[i], scale.Apply(WrappingAdd(sums[i], offsets[i])));
  }
#endif
}

// For up to four inputs, which is too few for SumRows, such as a sensor's three axes.
template <typename T>
MIDGE_NOINLINE void SumShortRows(const T* vector, int32_t zero_point, const int8_t* weights,
                                 uint32_t depth, uint32_t rows, int32_t* sums) {
  const auto value = [&](uint32_t i) { return vector[i < depth ? i : 0] - zero_point; };
  const int32_t values[4] = {value(0), value(1), value(2), value(3)};
  do {
    int32_t sum = values[0] * weights[0];
    if (depth > 1) sum += values[1] * weights[1];
    if (depth > 2) sum += values[2] * weights[2];
    if (depth > 3) sum += values[3] * weights[3];
    *sums++ = sum;
    weights += depth;
  } while (--rows != 0);
}

void AddInt8Sums(const Call& call, uint32_t first_matrix, const void* vector, uint32_t depth) {
  const auto& params = call.params<LstmIntegerParams>();
  const uint32_t cells = params.shape.cells;
  Workspace work(call, cells);
  const auto* values = static_cast<const int8_t*>(vector);
  const int32_t zero_point = params.zero_points[first_matrix / kLstmGates];
  const bool is_short = !CanSumRows(depth, cells);
  if (!is_short) WidenInt8(values, depth, zero_point, work.widened);
  const int32_t* offsets = call.operand<const int32_t>(kTable) + first_matrix * cells;
  uint32_t matrix = first_matrix;
  do {
    const auto* weights = call.operand<const int8_t>(kMatrices + matrix);
    if (is_short) {
      SumShortRows(values, zero_point, weights, depth, cells, work.sums);
    } else {
      SumRowsPaired(work.widened, weights, depth, cells, work.sums);
    }
    AddSums(work.gate, work.sums, offsets, cells, params.matrix_scales[matrix]);
    work.gate += cells;
    offsets += cells;
  } while (++matrix % kLstmGates != 0);
}

MIDGE_NOINLINE void AddWideSums(int16_t* gate, const int32_t* sums, const uint64_t* bias,
                                uint32_t count, const Scale& scale) {
  const Scale factor = scale;
  do {
    auto sum = static_cast<uint64_t>(*sums++);
    if (bias != nullptr) sum += *bias++;
    AddToGate(*gate++, RequantizeWide(static_cast<int64_t>(sum), factor));
  } while (--count != 0);
}

void AddInt16Sums(const Call& call, uint32_t first_matrix, const void* vector, uint32_t depth) {
  const auto& params = call.params<LstmIntegerParams>();
  const uint32_t cells = params.shape.cells;
  Workspace work(call, cells);
  const auto* values = static_cast<const int16_t*>(vector);
  const bool is_short = !CanSumRows(depth, cells);
  if (!is_short) WidenInt16(values, depth, work.widened);
  uint32_t matrix = first_matrix;
  do {
    const auto* weights = call.operand<const int8_t>(kMatrices + matrix);
    if (is_short) {
      SumShortRows(values, 0, weights, depth, cells, work.sums);
    } else {
      SumRows(work.widened, weights, depth, cells, work.sums);
    }
    AddWideSums(work.gate, work.sums,
                first_matrix == 0 ? call.operand<const uint64_t>(kBiases + matrix) : nullptr, cells,
                params.matrix_scales[matrix]);
    work.gate += cells;
  } while (++matrix % kLstmGates != 0);
}

// Adds the next row of each gate's weights, times the vector, to that gate.
MIDGE_INLINE void AddRows(float* gates, const float* (&rows)[kLstmGates], const float* vector,
                          uint32_t depth) {
#if MIDGE_DSP_ASM && defined(__ARM_FP) && (__ARM_FP & 4) != 0
  // A multiply and an add take two cycles, where the fused instruction takes three.
  // s0-s3 gates   s4-s7 values   s8-s11 one row's weights
  // clang-format off
#define MIDGE_FOUR_PRODUCTS(row, gate)        \
  "vldmia %[" #row "]!, {s8-s11}\n"           \
  "vmul.f32 s8, s8, s4\n"                     \
  "vmul.f32 s9, s9, s5\n"                     \
  "vmul.f32 s10, s10, s6\n"                   \
  "vmul.f32 s11, s11, s7\n"                   \
  "vadd.f32 s8, s8, s9\n"                     \
  "vadd.f32 s10, s10, s11\n"                  \
  "vadd.f32 " #gate ", " #gate ", s8\n"       \
  "vadd.f32 " #gate ", " #gate ", s10\n"
#define MIDGE_ONE_PRODUCT(row, gate)          \
  "vldmia %[" #row "]!, {s8}\n"               \
  "vmla.f32 " #gate ", s8, s4\n"
#define MIDGE_EACH_GATE(work) work(a, s0) work(b, s1) work(c, s2) work(d, s3)
  __asm__ volatile(
      "vldmia %[gates], {s0-s3}\n"
      "subs %[depth], #4\n"
      "blo 2f\n"
      "1: vldmia %[vector]!, {s4-s7}\n"
      MIDGE_EACH_GATE(MIDGE_FOUR_PRODUCTS)
      "subs %[depth], #4\n"
      "bhs 1b\n"
      "2: adds %[depth], #4\n"
      "beq 4f\n"
      "3: vldmia %[vector]!, {s4}\n"
      MIDGE_EACH_GATE(MIDGE_ONE_PRODUCT)
      "subs %[depth], #1\n"
      "bne 3b\n"
      "4: vstmia %[gates], {s0-s3}\n"
      : [a] "+&r"(rows[0]), [b] "+&r"(rows[1]), [c] "+&r"(rows[2]), [d] "+&r"(rows[3]),
        [vector] "+&r"(vector), [depth] "+&r"(depth)
      : [gates] "r"(gates)
      : "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "cc", "memory");
  // clang-format on
#undef MIDGE_FOUR_PRODUCTS
#undef MIDGE_ONE_PRODUCT
#undef MIDGE_EACH_GATE
#else
  for (uint32_t gate = 0; gate < kLstmGates; ++gate) {
    float sum = gates[gate];
    for (uint32_t i = 0; i < depth; ++i) sum += *rows[gate]++ * vector[i];
    gates[gate] = sum;
  }
#endif
}

void AddFloatSums(const Call& call, uint32_t first_matrix, const void* vector, uint32_t depth) {
  const uint32_t first = kMatrices + first_matrix;
  const float* rows[kLstmGates] = {
      call.operand<const float>(first), call.operand<const float>(first + 1),
      call.operand<const float>(first + 2), call.operand<const float>(first + 3)};
  float* gates = call.operand<float>(kScratch);
  uint32_t left = call.params<LstmFloatParams>().shape.cells;
  do {
    AddRows(gates, rows, static_cast<const float*>(vector), depth);
    gates += kLstmGates;
  } while (--left != 0);
}

}  // namespace

Outcome LstmInt8(Call& call) { return portable::RunIntegerLstm(call, AddInt8Sums, 1); }
Outcome LstmInt16(Call& call) { return portable::RunIntegerLstm(call, AddInt16Sums, 2); }
Outcome LstmFloat32(Call& call) { return portable::RunFloatLstm(call, AddFloatSums); }

}  // namespace midge::dsp
