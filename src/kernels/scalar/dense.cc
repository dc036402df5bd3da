#include "kernels/scalar/dense.h"

#include "kernels/scalar/rows.h"

namespace midge::scalar {

Outcome DenseInt8(Call& call) {
  using namespace matrix_operand;
  const auto& params = call.params<DenseInt8Params>();
  const auto [depth, units] = params.shape;
  RowsJob job = {call.operand<const int8_t>(kInput) + call.begin / units * depth,
                 call.operand<const int8_t>(kFilter),
                 depth,
                 params.levels.input_zero_point,
                 call.operand<const int32_t>(kBias),
                 call.operand<const Factor>(kScales)};
  Finishing how(params.levels, params.scale_step != 0);
  uint32_t first = call.begin % units;
  for (uint32_t index = call.begin; index < call.end; first = 0, job.input += depth) {
    const uint32_t count = Min(units - first, call.end - index);
    MultiplyRows(job, first, count, how, call.operand<int8_t>(kOutput) + index);
    index += count;
  }
  return Outcome::kDone;
}

}  // namespace midge::scalar
