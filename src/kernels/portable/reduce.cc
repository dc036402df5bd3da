#include "kernels/portable/reduce.h"

#include <float.h>

namespace midge::portable {
namespace {

// The running result of one output. Each type's functions keep to their own member.
union Result {
  int32_t int32;
  int64_t int64;
  float float32;
};

// Combines the innermost reduced group that starts at element `first`.
using FoldGroup = void (*)(const Call& call, uint32_t first, Result& result);
using Store = void (*)(const Call& call, uint32_t output, const Result& result);

// Takes each output's inputs in the order that they lie in, as TFLM does.
MIDGE_NOINLINE Outcome Reduce(const Call& call, FoldGroup fold, Store store, const Result& start) {
  const auto& params = call.params<ReduceParams>();
  const uint32_t inputs = params.reduced.Count();
  for (uint32_t output = call.begin; output < call.end; ++output) {
    const uint32_t corner = params.kept.OffsetOf(output);
    Result result = start;
    for (uint32_t done = 0; done < inputs; done += params.reduced.groups[0].size) {
      fold(call, corner + params.reduced.OffsetOf(done), result);
    }
    store(call, output, result);
  }
  return Outcome::kDone;
}

template <typename Value, typename Running, typename Combine>
MIDGE_INLINE void Fold(const Call& call, uint32_t index, Running& result, Combine combine) {
  const auto* input = call.operand<const Value>(0);
  const Extent group = call.params<ReduceParams>().reduced.groups[0];
  Running running = result;
  uint32_t left = group.size;
  do {
    running = combine(running, input[index]);
    index += group.stride;
  } while (--left != 0);
  result = running;
}

// `Arithmetic` is the type in which to add and multiply.
template <typename Arithmetic, typename Value>
MIDGE_INLINE void FoldAnyWay(const Call& call, uint32_t first, Value& result) {
  const Reduction reduction = call.params<ReduceParams>().reduction;
  Fold<Value>(call, first, result, [reduction](Value running, Value value) {
    if (reduction < Reduction::kProduct) {
      return static_cast<Value>(static_cast<Arithmetic>(running) + static_cast<Arithmetic>(value));
    }
    if (reduction == Reduction::kProduct) {
      return static_cast<Value>(static_cast<Arithmetic>(running) * static_cast<Arithmetic>(value));
    }
    return reduction == Reduction::kMax ? Max(running, value) : Min(running, value);
  });
}

template <typename Value>
MIDGE_INLINE Value StartOf(const Call& call, Value lowest, Value highest) {
  const Reduction reduction = call.params<ReduceParams>().reduction;
  if (reduction < Reduction::kMax) return reduction == Reduction::kProduct ? 1 : 0;
  return reduction == Reduction::kMax ? lowest : highest;
}

template <typename Value>
void FoldSum(const Call& call, uint32_t first, Result& result) {
  Fold<Value>(call, first, result.int32, WrappingAdd);
}

template <typename Value>
void FoldExtreme(const Call& call, uint32_t first, Result& result) {
  const bool largest = call.params<ReduceParams>().reduction == Reduction::kMax;
  Fold<Value>(call, first, result.int32, [largest](int32_t running, int32_t value) {
    return (value > running) == largest ? value : running;
  });
}

void FoldInt32(const Call& call, uint32_t first, Result& result) {
  FoldAnyWay<uint32_t>(call, first, result.int32);
}

void FoldInt64(const Call& call, uint32_t first, Result& result) {
  FoldAnyWay<uint64_t>(call, first, result.int64);
}

void FoldFloat32(const Call& call, uint32_t first, Result& result) {
  FoldAnyWay<float>(call, first, result.float32);
}

template <typename Value>
void StoreInteger(const Call& call, uint32_t output, const Result& result) {
  call.operand<Value>(1)[output] =
      static_cast<Value>(sizeof(Value) == 8 ? result.int64 : result.int32);
}

template <typename Value>
void StoreQuantized(const Call& call, uint32_t output, const Result& result) {
  call.operand<Value>(1)[output] =
      static_cast<Value>(FinishQuantizedSum(call.params<QuantizedSumParams>(), result.int32));
}

void StoreFloat32(const Call& call, uint32_t output, const Result& result) {
  const auto& params = call.params<ReduceParams>();
  const uint32_t divisor = params.reduction == Reduction::kMean ? params.reduced.Count() : 1;
  call.operand<float>(1)[output] =
      divisor > 1 ? result.float32 / static_cast<float>(divisor) : result.float32;
}

MIDGE_NOINLINE Outcome ReduceFrom(const Call& call, FoldGroup fold, Store store, int32_t start) {
  Result result;
  result.int32 = start;
  return Reduce(call, fold, store, result);
}

template <typename Value, typename Stored>
MIDGE_INLINE Outcome Extreme(const Call& call, int32_t lowest, int32_t highest) {
  const bool largest = call.params<ReduceParams>().reduction == Reduction::kMax;
  return ReduceFrom(call, FoldExtreme<Value>, StoreInteger<Stored>, largest ? lowest : highest);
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

int32_t FinishQuantizedSum(const QuantizedSumParams& params, int32_t sum) {
  const int32_t scaled = Requantize(WrappingAdd(sum, params.offset), params.scale);
  return Clamp<int32_t>(WrappingAdd(scaled, params.zero_point), params.min, params.max);
}

Outcome QuantizedSumInt8(Call& call) {
  return ReduceFrom(call, FoldSum<int8_t>, StoreQuantized<uint8_t>, 0);
}

Outcome QuantizedSumUint8(Call& call) {
  return ReduceFrom(call, FoldSum<uint8_t>, StoreQuantized<uint8_t>, 0);
}

Outcome QuantizedSumInt16(Call& call) {
  return ReduceFrom(call, FoldSum<int16_t>, StoreQuantized<int16_t>, 0);
}

Outcome ReduceBool(Call& call) { return Extreme<uint8_t, uint8_t>(call, 0, 1); }

Outcome ReduceUint8(Call& call) { return Extreme<uint8_t, uint8_t>(call, 0, UINT8_MAX); }

Outcome ReduceInt8(Call& call) { return Extreme<int8_t, uint8_t>(call, INT8_MIN, INT8_MAX); }

Outcome ReduceInt16(Call& call) { return Extreme<int16_t, int16_t>(call, INT16_MIN, INT16_MAX); }

Outcome ReduceInt32(Call& call) {
  return ReduceFrom(call, FoldInt32, StoreInteger<int32_t>,
                    StartOf<int32_t>(call, INT32_MIN, INT32_MAX));
}

Outcome ReduceInt64(Call& call) {
  Result start;
  start.int64 = StartOf<int64_t>(call, INT64_MIN, INT64_MAX);
  return Reduce(call, FoldInt64, StoreInteger<int64_t>, start);
}

Outcome ReduceFloat32(Call& call) {
  Result start;
  start.float32 = StartOf(call, -FLT_MAX, FLT_MAX);
  return Reduce(call, FoldFloat32, StoreFloat32, start);
}

}  // namespace midge::portable
