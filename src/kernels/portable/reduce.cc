#include "kernels/portable/reduce.h"

#include <float.h>

namespace midge::portable {
namespace {

// The inputs of one output, as runs of the innermost reduced group.
class Runs {
 public:
  MIDGE_NOINLINE Runs(const ReduceParams& params, uint32_t output)
      : reduced_(params.reduced), corner_(params.kept.OffsetOf(output)), count_(reduced_.Count()) {}

  // Sets `offset` to that of the next run's first element, unless there are no more.
  MIDGE_NOINLINE bool Next(uint32_t& offset) {
    if (done_ == count_) return false;
    offset = corner_ + (done_ != 0 ? reduced_.OffsetOf(done_) : 0);
    done_ += reduced_.groups[0].size;
    return true;
  }

 private:
  const Extents& reduced_;
  uint32_t corner_;
  uint32_t count_;
  uint32_t done_ = 0;
};

// Combines the inputs of one output in the order that they lie in, as TFLM does.
template <typename Value, typename Result, typename Combine>
MIDGE_INLINE Result Fold(const Call& call, uint32_t output, Result result, Combine combine) {
  const auto& params = call.params<ReduceParams>();
  const auto* input = call.operand<const Value>(0);
  const auto [size, stride] = params.reduced.groups[0];
  Runs runs(params, output);
  for (uint32_t first = 0; runs.Next(first);) {
    uint32_t index = first;
    uint32_t left = size;
    do {
      result = combine(result, input[index]);
      index += stride;
    } while (--left != 0);
  }
  return result;
}

template <typename Value>
MIDGE_INLINE Outcome QuantizedSum(const Call& call) {
  const auto& params = call.params<QuantizedSumParams>();
  for (uint32_t output = 0; output < params.reduce.kept.Count(); ++output) {
    const int32_t sum = Fold<Value>(call, output, int32_t{0}, WrappingAdd);
    call.operand<Value>(1)[output] = FinishQuantizedSum<Value>(params, sum);
  }
  return Outcome::kDone;
}

// `Arithmetic` is the type in which to add and multiply.
template <typename Value, typename Arithmetic>
MIDGE_INLINE Outcome Reduce(const Call& call, Value lowest, Value highest) {
  constexpr bool kHasArithmetic = sizeof(Value) >= 4;
  const auto& params = call.params<ReduceParams>();
  const Reduction reduction = params.reduction;
  Value start = reduction == Reduction::kMax ? lowest : highest;
  if (kHasArithmetic && reduction < Reduction::kMax) start = reduction == Reduction::kProduct;
  const auto combine = [reduction](Value result, Value value) {
    if (kHasArithmetic && reduction < Reduction::kMax) {
      const auto a = static_cast<Arithmetic>(result);
      const auto b = static_cast<Arithmetic>(value);
      return static_cast<Value>(reduction == Reduction::kProduct ? a * b : a + b);
    }
    return reduction == Reduction::kMax ? Max(result, value) : Min(result, value);
  };
  for (uint32_t output = 0; output < params.kept.Count(); ++output) {
    call.operand<Value>(1)[output] = Fold<Value>(call, output, start, combine);
  }
  return Outcome::kDone;
}

MIDGE_NOINLINE Outcome ReduceBytes(const Call& call, uint8_t highest) {
  return Reduce<uint8_t, uint32_t>(call, 0, highest);
}

}  // namespace

uint32_t Extents::OffsetOf(uint32_t index) const {
  uint32_t offset = 0;
  for (const Extent* group = groups; index != 0; ++group) {
    offset += index % group->size * group->stride;
    index /= group->size;
  }
  return offset;
}

Outcome QuantizedSumInt8(Call& call) { return QuantizedSum<int8_t>(call); }
Outcome QuantizedSumUint8(Call& call) { return QuantizedSum<uint8_t>(call); }
Outcome QuantizedSumInt16(Call& call) { return QuantizedSum<int16_t>(call); }

Outcome ReduceBool(Call& call) { return ReduceBytes(call, 1); }
Outcome ReduceUint8(Call& call) { return ReduceBytes(call, UINT8_MAX); }
Outcome ReduceInt8(Call& call) { return Reduce<int8_t, uint32_t>(call, INT8_MIN, INT8_MAX); }
Outcome ReduceInt16(Call& call) { return Reduce<int16_t, uint32_t>(call, INT16_MIN, INT16_MAX); }
Outcome ReduceInt32(Call& call) { return Reduce<int32_t, uint32_t>(call, INT32_MIN, INT32_MAX); }
Outcome ReduceInt64(Call& call) { return Reduce<int64_t, uint64_t>(call, INT64_MIN, INT64_MAX); }

Outcome ReduceFloat32(Call& call) {
  const auto& params = call.params<ReduceParams>();
  if (params.reduction > Reduction::kMean) return Reduce<float, float>(call, -FLT_MAX, FLT_MAX);
  // Sums are the common case, so their loop makes no choices.
  const uint32_t divisor = params.reduction == Reduction::kMean ? params.reduced.Count() : 1;
  for (uint32_t output = 0; output < params.kept.Count(); ++output) {
    const float sum = Fold<float>(call, output, 0.0F, [](float a, float b) { return a + b; });
    call.operand<float>(1)[output] = divisor > 1 ? sum / static_cast<float>(divisor) : sum;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
