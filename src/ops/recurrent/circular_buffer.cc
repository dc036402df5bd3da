// CIRCULAR_BUFFER: the last few inputs, for a convolution that streams.
#include "kernels/portable/stream.h"
#include "model/flex_map.h"
#include "ops/node.h"

namespace midge {
namespace {

// TFLM's rule for models that are older than the option.
int32_t DefaultPeriod(int32_t slots) { return slots == 5 || slots == 13 || slots == 25 ? 1 : 2; }

}  // namespace

bool PrepareCircularBuffer(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  MIDGE_TRY(node.RequireRank(input, 4) && node.RequireRank(output, 4));
  MIDGE_TRY(node.RequireSize(input, 0, 1) && node.RequireSize(input, 1, 1));
  Dims shape(input.shape);
  shape[1] = output.shape[1];
  MIDGE_TRY(node.RequireShape(output, shape) && node.ProduceState(output));

  const Vector<uint8_t> bytes = node.custom_options();
  FlexMap options(bytes.begin(), bytes.size());
  const int32_t period = options.Int("cycles_max");
  if (options.damaged()) {
    return node.Fail(Reason::kCircularBufferOptions, 0, static_cast<int32_t>(bytes.size()));
  }
  const portable::CircularBufferParams params = {
      input.count, output.count,
      static_cast<uint32_t>(period > 0 ? period : DefaultPeriod(shape[1]))};
  return node.Emit(MIDGE_KERNEL(portable::CircularBuffer), params, input, output, node.State(4));
}

}  // namespace midge
