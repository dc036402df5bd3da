#include "kernels/dsp/reduce.h"

#include "kernels/dsp/lane_sums.h"

namespace midge::dsp {
namespace {

MIDGE_INLINE int8_t Finish(const portable::QuantizedSumParams& params, int32_t sum) {
  return static_cast<int8_t>(portable::FinishQuantizedSum(params, sum));
}

}  // namespace

// The input is [blocks, count, depth], and `count` is summed.
Outcome QuantizedSumInt8(Call& call) {
  const auto& params = call.params<portable::QuantizedSumParams>();
  const auto [count, depth] = params.reduce.reduced.groups[0];
  const auto* const inputs = call.operand<const int8_t>(0);
  auto* const outputs = call.operand<int8_t>(1);
  for (uint32_t index = call.begin; index < call.end;) {
    const uint32_t next = index % depth;
    const int8_t* input = inputs + (index - next) * count;
    int8_t* output = outputs + (index - next);
    int32_t sums[4];
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
    if (depth == 1) {
      AddLanes(input, count / 4, 4, sums);
      int32_t sum = WrappingAdd(WrappingAdd(sums[0], sums[1]), WrappingAdd(sums[2], sums[3]));
      for (uint32_t rest = count & ~3U; rest < count; ++rest) sum = WrappingAdd(sum, input[rest]);
      *output = Finish(params, sum);
    } else {
      // A word may repeat channels of the one before, or pass the range's end.
      const uint32_t channel = Min(next, depth - 4);
      AddLanes(input + channel, count, depth, sums);
      for (uint32_t lane = 0; lane < 4; ++lane) output[channel + lane] = Finish(params, sums[lane]);
    }
    index += Min<uint32_t>(depth - next, 4);
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
