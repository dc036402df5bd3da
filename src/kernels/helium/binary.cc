#include "kernels/helium/binary.h"

#include "kernels/helium/assembly.h"
#include "kernels/portable/binary_quantized.h"
#include "kernels/portable/broadcast.h"

namespace midge::helium {
namespace {

using Params = portable::QuantizedBinaryParams;
using portable::Row;

constexpr bool IsBelowHalf(Scale scale) { return scale.shift < 0 || scale.multiplier == 0; }
constexpr bool IsHalf(Scale scale) { return scale.shift == 0 && scale.multiplier == 1 << 30; }

// Prepare puts the larger scale first, and so makes it one half.
bool CanAdd(const Params& params) {
  return IsHalf(params.input_scales[0]) && IsBelowHalf(params.output_scale) &&
         (IsHalf(params.input_scales[1]) || IsBelowHalf(params.input_scales[1]));
}

#if MIDGE_HAS_HELIUM

MIDGE_INLINE IntegerLanes Repeated(int32_t value) { return IntegerLanes{} + value; }

// The factor with which VQRDMLASH does a scale's rounding shift.
MIDGE_INLINE IntegerLanes PowerOf(Scale scale) {
  return Repeated(WrappingShiftLeft(1, 31 + scale.shift));
}

// Scales q0 to the output, and stores it.
// clang-format off
#define MIDGE_FINISH(store)                      \
  "vqrdmulh.s32 q0, q0, %[multiplier]\n"         \
  MIDGE_HELIUM_TIP("q0", "q1")                   \
  "vqrdmlash.s32 q0, %q[power], %[zero_point]\n" \
  "vmax.s32 q0, q0, %q[min]\n"                   \
  "vmin.s32 q0, q0, %q[max]\n"                   \
  store "\n"                                     \
  "letp lr, 1b\n"

#define MIDGE_POINTERS [a] "+&l"(a), [b] "+&l"(b), [output] "+&l"(output)

#define MIDGE_OUTPUT_SCALE                                                                 \
  [count] "r"(row.count), [multiplier] "r"(params.output_scale.multiplier),                \
  [power] "w"(PowerOf(params.output_scale)),                                               \
  [zero_point] "r"(int32_t{params.output_zero_point}), [min] "w"(Repeated(params.min)),    \
  [max] "w"(Repeated(params.max))

#define MIDGE_ADD(load, store, bytes)                                                      \
  __asm__ volatile(                                                                        \
      "dlstp.32 lr, %[count]\n"                                                            \
      "1:" load " q0, [%[b]], #" bytes "\n"                                                \
      "vmlas.s32 q0, %q[b_factor], %[b_offset]\n"                                          \
      load " q2, [%[a]], #" bytes "\n"                                                     \
      "vqrdmulh.s32 q0, q0, %[b_multiplier]\n"                                             \
      "vshl.i32 q2, q2, %[a_shift]\n"                                                      \
      MIDGE_HELIUM_TIP("q0", "q1")                                                         \
      "vqrdmlash.s32 q0, %q[b_power], %[a_offset]\n"                                       \
      "vadd.i32 q0, q0, q2\n"                                                              \
      MIDGE_FINISH(store " q0, [%[output]], #" bytes)                                      \
      : MIDGE_POINTERS                                                                     \
      : MIDGE_OUTPUT_SCALE, [b_factor] "w"(Repeated(b_factor)),                            \
        [b_offset] "r"(-params.zero_points[1] * b_factor),                                 \
        [b_multiplier] "r"(b_scale.multiplier), [b_power] "w"(PowerOf(b_scale)),           \
        [a_shift] "n"(kHeadroom - 1),                                                      \
        [a_offset] "r"(-params.zero_points[0] * (1 << (kHeadroom - 1)))                    \
      : "lr", "q0", "q1", "q2", "memory")
// clang-format on

template <int32_t kHeadroom>
Outcome AddRow(Call& call, const Row& row) {
  const auto& params = call.params<Params>();
  const void* a = row.first;
  const void* b = row.second;
  void* output = row.output;
  // One half is also a quarter of twice the value.
  const bool doubled = IsHalf(params.input_scales[1]);
  const Scale b_scale = doubled ? Scale{1 << 30, -1} : params.input_scales[1];
  const int32_t b_factor = (doubled ? 2 : 1) << kHeadroom;
  if constexpr (kHeadroom == portable::kSumHeadroom8) {
    MIDGE_ADD("vldrb.s32", "vstrb.32", "4");
  } else {
    MIDGE_ADD("vldrh.s32", "vstrh.32", "8");
  }
  return Outcome::kDone;
}

Outcome MulRow(Call& call, const Row& row) {
  const auto& params = call.params<Params>();
  const void* a = row.first;
  const void* b = row.second;
  void* output = row.output;
  __asm__ volatile(
      "dlstp.32 lr, %[count]\n"
      "1: vldrb.s32 q0, [%[a]], #4\n"
      "vsub.i32 q0, q0, %[a_zero_point]\n"
      "vldrb.s32 q1, [%[b]], #4\n"
      "vsub.i32 q1, q1, %[b_zero_point]\n"
      "vmul.i32 q0, q0, q1\n" MIDGE_FINISH("vstrb.32 q0, [%[output]], #4")
      : MIDGE_POINTERS
      : MIDGE_OUTPUT_SCALE, [a_zero_point] "r"(int32_t{params.zero_points[0]}),
        [b_zero_point] "r"(int32_t{params.zero_points[1]})
      : "lr", "q0", "q1", "memory");
  return Outcome::kDone;
}

#else

Outcome MulRow(Call& call, const Row& row) {
  NeedsHelium(call, row);
  return Outcome::kDone;
}

template <int32_t kHeadroom>
Outcome AddRow(Call& call, const Row& row) {
  NeedsHelium(call, row);
  return Outcome::kDone;
}

#endif

}  // namespace

Outcome AddInt8(Call& call) {
  if (!CanAdd(call.params<Params>())) return portable::AddInt8(call);
  return portable::Broadcast(call, AddRow<portable::kSumHeadroom8>, sizeof(Params));
}

Outcome AddInt16(Call& call) {
  const auto& params = call.params<Params>();
  // Less a zero point, a doubled value could overflow.
  if (!CanAdd(params) || params.zero_points[1] != 0) return portable::AddInt16(call);
  return portable::Broadcast(call, AddRow<portable::kSumHeadroom16>, sizeof(Params));
}

Outcome MulInt8(Call& call) {
  if (!IsBelowHalf(call.params<Params>().output_scale)) return portable::MulInt8(call);
  return portable::Broadcast(call, MulRow, sizeof(Params));
}

}  // namespace midge::helium
