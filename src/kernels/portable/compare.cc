#include "kernels/portable/compare.h"

#include "kernels/portable/broadcast.h"

namespace midge::portable {
namespace {

template <typename T>
MIDGE_INLINE void Judge(Call& call, const Row& row, uint32_t index, T a, T b) {
  const Order order = a < b ? kLess : a > b ? kGreater : a == b ? kEqual : kUnordered;
  static_cast<uint8_t*>(row.output)[index] =
      (call.params<CompareParams>().true_for & order) != 0 ? 1 : 0;
}

Outcome FloatRow(Call& call, const Row& row) {
  for (uint32_t index = 0; index < row.count; ++index) {
    Judge(call, row, index, static_cast<const float*>(row.first)[index],
          static_cast<const float*>(row.second)[index]);
  }
  return Outcome::kDone;
}

Outcome IntegerRow(Call& call, const Row& row) {
  const Integer type = call.params<CompareParams>().type;
  for (uint32_t index = 0; index < row.count; ++index) {
    Judge(call, row, index, LoadInteger(row.first, index, type),
          LoadInteger(row.second, index, type));
  }
  return Outcome::kDone;
}

Outcome QuantizedRow(Call& call, const Row& row) {
  const auto& params = call.params<QuantizedCompareParams>();
  for (uint32_t index = 0; index < row.count; ++index) {
    int32_t values[2];
    for (uint32_t input = 0; input < 2; ++input) {
      const auto value = static_cast<int32_t>(
          LoadInteger(input == 0 ? row.first : row.second, index, params.compare.type));
      values[input] = Requantize((value - params.zero_points[input]) * 256, params.scales[input]);
    }
    Judge(call, row, index, values[0], values[1]);
  }
  return Outcome::kDone;
}

}  // namespace

Outcome CompareFloat32(Call& call) { return Broadcast(call, FloatRow, sizeof(CompareParams)); }
Outcome CompareIntegers(Call& call) { return Broadcast(call, IntegerRow, sizeof(CompareParams)); }
Outcome CompareQuantized(Call& call) {
  return Broadcast(call, QuantizedRow, sizeof(QuantizedCompareParams));
}

Outcome Select(Call& call) {
  constexpr uint32_t kCondition = 2;
  const auto& walk = call.params<Walk>();
  const uint32_t bytes = 1U << walk.ElementShift(0);
  auto* output = call.operand<uint8_t>(3);
  const uint32_t rows = RowCount(walk);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint8_t* inputs[3];
    uint32_t steps[3];
    for (uint32_t input = 0; input < 3; ++input) {
      const uint32_t size = input == kCondition ? 1 : bytes;
      inputs[input] = call.operand<const uint8_t>(input) + RowStart(walk, input, row) * size;
      steps[input] = walk.Repeats(input) ? 0 : size;
    }
    for (uint32_t index = 0; index < walk.length; ++index) {
      const uint32_t chosen = inputs[kCondition][index * steps[kCondition]] != 0 ? 0 : 1;
      const uint8_t* from = inputs[chosen] + index * steps[chosen];
      for (uint32_t byte = 0; byte < bytes; ++byte) *output++ = from[byte];
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
