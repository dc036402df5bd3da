// CONV_3D and CONV_3D_TRANSPOSE.
#include "kernels/portable/conv_3d.h"

#include "ops/matrix/window.h"
#include "ops/pace.h"
#include "ops/quantization.h"
#include "ops/wide/reversed_window.h"

namespace midge {
namespace {

// Strides and dilations are each stored as depth, width, height.
enum Field : uint8_t { kFirstStride = 1, kActivation = 4, kFirstDilation };

bool PrepareVolumes(Node& node, bool transposed) {
  Layer layer = LayerOf(node);
  if (transposed) {
    layer.input = node.input(2);
    layer.bias = node.input(3);
  }
  Range<float> range;
  MIDGE_TRY(node.RequireType(layer.output, Type::kFloat32));
  MIDGE_TRY(node.RequireRank(layer.input, 5) && node.RequireRank(layer.filter, 5));
  MIDGE_TRY(node.RequireSize(layer.filter, transposed ? 4 : 3, layer.input.dim(4)));
  MIDGE_TRY(ActivationRange(node, kActivation, range));
  const uint32_t channels = layer.filter.dim(transposed ? 3 : 4);
  MIDGE_TRY(CheckBias(node, layer.bias, channels, Type::kFloat32));

  portable::Conv3DParams params = {{},        layer.input.dim(4), channels, transposed ? 1U : 0U,
                                   range.min, range.max};
  Dims shape;
  MIDGE_TRY(!transposed || ProduceRequested(node, layer, channels, shape));
  for (uint32_t axis = 1; axis <= 3; ++axis) {
    const uint32_t field = (4 - axis) % 3;
    WindowAxis& along = params.axes[3 - axis];
    along.input = layer.input.shape[axis];
    along.output = shape[axis];
    along.taps = layer.filter.shape[axis - 1];
    along.stride = node.Option<int32_t>(kFirstStride + field);
    along.dilation = node.Option<int32_t>(kFirstDilation + field, 1);
    MIDGE_TRY(transposed ? ReverseAxis(node, along) : SlideAxis(node, along));
    shape[axis] = along.output;
  }
  if (!transposed) {
    shape.rank = 5;
    shape[0] = layer.input.shape[0];
    shape[4] = static_cast<int32_t>(channels);
    MIDGE_TRY(node.Produce(layer.output, shape));
  }

  const uint32_t voxels = layer.output.count / channels;
  node.CountMacs(uint64_t{transposed ? layer.input.count / params.input_channels : voxels} *
                 layer.filter.count);
  node.SetRange(voxels, CyclesOf(1, layer.filter.count,
                                 node.target().has_dsp() ? Pace::kPortable : Pace::kSoftFloat));
  return node.Emit(MIDGE_KERNEL(portable::Conv3DFloat32), params, layer.input, layer.output,
                   layer.filter, layer.bias);
}

}  // namespace

bool PrepareConv3DFloat32(Node& node) { return PrepareVolumes(node, false); }
bool PrepareConv3DTransposeFloat32(Node& node) { return PrepareVolumes(node, true); }

}  // namespace midge
