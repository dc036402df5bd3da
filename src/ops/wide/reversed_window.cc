#include "ops/wide/reversed_window.h"

#include "ops/matrix/window.h"

namespace midge {
namespace {

// No padded output is this long, so a longer stride reaches the same pixels.
constexpr int32_t kLongestStride = int32_t{1} << 30;

}  // namespace

bool ProduceRequested(Node& node, Layer& layer, uint32_t channels, Dims& shape) {
  const Tensor request = node.input(0);
  const uint32_t rank = layer.input.rank();
  const bool stored = !request.constant() && !node.HasOpenShape(layer.output);
  MIDGE_TRY(stored ? node.RequireRank(layer.output, rank)
                   : node.RequireIntegers(request) && node.RequireCount(request, rank));
  for (uint32_t axis = 0; axis < rank; ++axis) {
    const int32_t size = stored ? layer.output.shape[axis] : node.IntegerAt(request, axis);
    const int32_t needed = axis == 0          ? layer.input.shape[0]
                           : axis == rank - 1 ? static_cast<int32_t>(channels)
                                              : Max<int32_t>(size, 1);
    if (size != needed)
      return node.FailOnAxis(Reason::kRequestedSize, stored ? layer.output : request, axis, needed,
                             size);
    shape.Append(size);
  }
  return node.Produce(layer.output, shape);
}

bool ReverseAxis(Node& node, WindowAxis& axis) {
  WindowAxis forward = axis;
  forward.input = axis.output;
  MIDGE_TRY(SlideAxis(node, forward));
  axis.stride = Min(axis.stride, kLongestStride);
  axis.dilation = forward.dilation;
  axis.padding = forward.padding;
  return true;
}

}  // namespace midge
