#include "kernels/scalar/add.h"

#include "kernels/portable/binary_quantized.h"
#include "kernels/portable/broadcast.h"
#include "kernels/scalar/finish.h"

namespace midge::scalar {
namespace {

using Params = portable::QuantizedBinaryParams;

constexpr uint32_t kSumsAtOnce = 32;
constexpr int32_t kHeadroom = portable::kSumHeadroom8;
// A value has 9 bits, so its product with each part of the multiplier fits a word.
constexpr int32_t kLowBits = 31 - kHeadroom;

// The first input's scale is exactly one half, so it needs only a shift.
MIDGE_NOINLINE void AlignAndAdd(const Params& params, const int8_t* first, const int8_t* second,
                                int32_t* sums, uint32_t count) {
  const Scale scale = params.input_scales[1];
  const int32_t high = scale.multiplier >> kLowBits;
  const int32_t low = scale.multiplier & ((1 << kLowBits) - 1);
  const int32_t shift = -scale.shift;
  const int32_t half = shift == 0 ? 0 : 1 << (shift - 1);
  const int32_t away = shift == 0 ? 0 : -1;
  const int32_t first_zero = params.zero_points[0];
  const int32_t second_zero = params.zero_points[1];
  const int32_t* const end = sums + count;
  do {
    const int32_t value = *second++ - second_zero;
    const int32_t product = value * high + ((value * low + (1 << (kLowBits - 1))) >> kLowBits);
    *sums = ((product + half + (product >> 31 & away)) >> shift) +
            (*first++ - first_zero) * (1 << (kHeadroom - 1));
  } while (++sums != end);
}

Outcome AddRow(Call& call, const portable::Row& row) {
  const auto& params = call.params<Params>();
  const Factor factor = FactorOf(params.output_scale);
  Finishing how({0, static_cast<int8_t>(params.output_zero_point), static_cast<int8_t>(params.min),
                 static_cast<int8_t>(params.max)},
                false);
  int32_t sums[kSumsAtOnce];
  for (uint32_t index = 0; index < row.count; index += how.count) {
    how.count = Min(row.count - index, kSumsAtOnce);
    AlignAndAdd(params, static_cast<const int8_t*>(row.first) + index,
                static_cast<const int8_t*>(row.second) + index, sums, how.count);
    Finish(sums, &factor, static_cast<int8_t*>(row.output) + index, how);
  }
  return Outcome::kDone;
}

}  // namespace

Outcome AddInt8(Call& call) {
  if (call.params<Params>().output_scale.shift >= 0) return portable::AddInt8(call);
  return portable::Broadcast(call, AddRow, sizeof(Params));
}

}  // namespace midge::scalar
