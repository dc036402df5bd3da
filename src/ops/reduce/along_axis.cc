// ARG_MAX, ARG_MIN and CUMSUM.
#include "kernels/portable/along_axis.h"

#include "ops/quantization.h"

namespace midge {
namespace {

enum CumSumField : uint32_t { kExclusive, kReverse };

// Reads the axis from the node's second input.
bool ReadLines(Node& node, const Tensor& input, uint32_t& axis, portable::Lines& lines) {
  const Tensor named = node.input(1);
  MIDGE_TRY(node.RequireIntegers(named) && node.RequireCount(named, 1));
  MIDGE_TRY(node.ResolveAxis(input, node.IntegerAt(named, 0), input.rank(), axis));
  lines = {input.count / input.dim(axis), input.dim(axis),
           Product(input.shape, axis + 1, input.rank())};
  return true;
}

bool PrepareArgExtreme(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::ArgExtremeParams params;
  uint32_t axis = 0;
  MIDGE_TRY(ReadLines(node, input, axis, params.lines));
  params.largest = node.code() == BuiltinCode::ARG_MAX;
  params.index_bytes = static_cast<uint16_t>(output.element_bytes());
  Dims shape;
  for (uint32_t other = 0; other < input.rank(); ++other) {
    if (other != axis) shape.Append(input.shape[other]);
  }
  return node.Produce(output, shape) && node.Emit(kernel, params, input, output);
}

bool CheckCumSum(Node& node, const Tensor& input, Tensor& output, portable::CumSumParams& params) {
  uint32_t axis = 0;
  MIDGE_TRY(ReadLines(node, input, axis, params.lines) && node.Produce(output, input.shape));
  params.exclusive = node.Flag(kExclusive);
  params.reverse = node.Flag(kReverse);
  return true;
}

bool PrepareCumSum(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::CumSumParams params;
  return CheckCumSum(node, input, output, params) && node.Emit(kernel, params, input, output);
}

}  // namespace

bool PrepareArgExtremeInt8(Node& node) {
  return PrepareArgExtreme(node, MIDGE_KERNEL(portable::ArgExtremeInt8));
}

bool PrepareArgExtremeUint8(Node& node) {
  return PrepareArgExtreme(node, MIDGE_KERNEL(portable::ArgExtremeUint8));
}

bool PrepareArgExtremeInt16(Node& node) {
  return PrepareArgExtreme(node, MIDGE_KERNEL(portable::ArgExtremeInt16));
}

bool PrepareArgExtremeInt32(Node& node) {
  return PrepareArgExtreme(node, MIDGE_KERNEL(portable::ArgExtremeInt32));
}

bool PrepareArgExtremeFloat32(Node& node) {
  return PrepareArgExtreme(node, MIDGE_KERNEL(portable::ArgExtremeFloat32));
}

bool PrepareCumSumInt32(Node& node) {
  return PrepareCumSum(node, MIDGE_KERNEL(portable::CumSumInt32));
}

bool PrepareCumSumFloat32(Node& node) {
  return PrepareCumSum(node, MIDGE_KERNEL(portable::CumSumFloat32));
}

bool PrepareCumSumInt8(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::CumSumInt8Params params;
  MIDGE_TRY(CheckCumSum(node, input, output, params.sum));
  MIDGE_TRY(node.RequireQuantized(input) && node.RequireQuantized(output));
  params.scale =
      ScaleOfRatio(input.scale, 1.0F / (1 << portable::kCumSumFractionBits), output.scale);
  if (params.scale.shift > 0) {
    return node.Fail(Reason::kScaleRatio, output, portable::kCumSumFractionBits,
                     params.scale.shift + portable::kCumSumFractionBits);
  }
  params.input_zero_point = input.zero_point;
  params.output_zero_point = output.zero_point;
  return node.Emit(MIDGE_KERNEL(portable::CumSumInt8), params, input, output);
}

}  // namespace midge
