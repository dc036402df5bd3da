// MEAN, SUM, REDUCE_PROD, REDUCE_MAX, REDUCE_MIN, REDUCE_ALL and REDUCE_ANY.
#include "kernels/portable/reduce.h"

#include "kernels/dsp/reduce.h"
#include "ops/isa_rules.h"
#include "ops/pace.h"
#include "ops/quantization.h"
#include "ops/spatial/same_levels.h"
#include "ops/tuning.h"

namespace midge {
namespace {

using portable::Extents;
using portable::Reduction;

constexpr uint32_t kKeepDimsField = 0;

Reduction ReductionOf(BuiltinCode code) {
  if (code == BuiltinCode::SUM) return Reduction::kSum;
  if (code == BuiltinCode::MEAN) return Reduction::kMean;
  if (code == BuiltinCode::REDUCE_PROD) return Reduction::kProduct;
  const bool largest = code == BuiltinCode::REDUCE_MAX || code == BuiltinCode::REDUCE_ANY;
  return largest ? Reduction::kMax : Reduction::kMin;
}

// Sets a bit of `mask` for each axis that the node names, however often.
MIDGE_NOINLINE bool ReadAxes(Node& node, const Tensor& input, uint32_t& mask) {
  const Tensor axes = node.input(1);
  if (axes.count == 0 || input.rank() == 0) return true;
  MIDGE_TRY(node.RequireIntegers(axes));
  for (uint32_t index = 0; index < axes.count; ++index) {
    uint32_t axis = 0;
    MIDGE_TRY(node.ResolveAxis(input, node.IntegerAt(axes, index), input.rank(), axis));
    mask |= 1U << axis;
  }
  return true;
}

// Collects the axes of `mask` into groups.
void GroupAxes(const Tensor& input, uint32_t mask, Extents& extents) {
  for (portable::Extent& group : extents.groups) group = {1, 1};
  uint32_t used = 0;
  uint32_t stride = 1;
  bool joins = false;
  for (uint32_t axis = input.rank(); axis-- > 0;) {
    const uint32_t size = input.dim(axis);
    if (size == 1) continue;
    const bool chosen = (mask >> axis & 1) != 0;
    if (chosen) {
      if (!joins) extents.groups[used++].stride = stride;
      extents.groups[used - 1].size *= size;
    }
    joins = chosen;
    stride *= size;
  }
}

bool CheckReduce(Node& node, const Tensor& input, Tensor& output, portable::ReduceParams& params) {
  uint32_t mask = 0;
  MIDGE_TRY(ReadAxes(node, input, mask) && node.RequireType(output, input.type));
  GroupAxes(input, ~mask, params.kept);
  GroupAxes(input, mask, params.reduced);
  params.reduction = ReductionOf(node.code());
  const bool keep_dims = node.Flag(kKeepDimsField);
  Dims shape;
  for (uint32_t axis = 0; axis < input.rank(); ++axis) {
    const bool reduced = (mask >> axis & 1) != 0;
    if (!reduced || keep_dims) shape.Append(reduced ? 1 : input.shape[axis]);
  }
  return node.Produce(output, shape);
}

MIDGE_INLINE uint32_t CyclesOfOutput(const Node& node, uint32_t inputs, uint32_t input_cycles) {
  return inputs * input_cycles + CyclesOf(node.target(), Effort::kInteger);
}

bool PrepareReduce(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::ReduceParams params;
  MIDGE_TRY(CheckReduce(node, input, output, params) && RequireSameLevels(node, input, output));
  const uint32_t cycles = input.type == Type::kFloat32 ? CyclesOf(node.target(), Effort::kInteger)
                                                       : CyclesOf(node.target(), Effort::kFold);
  node.SetRange(output.count, CyclesOfOutput(node, params.reduced.Count(), cycles));
  return node.Emit(kernel, params, input, output);
}

// Divides as TFLM does: it first shifts the multiplier left by as many bits as it can spare.
Scale DivideScale(Scale scale, uint32_t count) {
  uint32_t quotient = static_cast<uint32_t>(scale.multiplier) / count;
  uint32_t remainder = static_cast<uint32_t>(scale.multiplier) % count;
  // Long division needs no 64-bit routine.
  for (uint32_t spare = count / 2; spare != 0 && scale.shift > -31; spare /= 2, --scale.shift) {
    quotient = 2 * quotient + 2 * remainder / count;
    remainder = 2 * remainder % count;
  }
  return {static_cast<int32_t>(quotient), scale.shift};
}

// `by_words` is for the shapes that dsp::SumsByWords takes.
bool PrepareQuantizedSum(Node& node, NamedKernel kernel, NamedKernel by_words) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::QuantizedSumParams params;
  MIDGE_TRY(CheckReduce(node, input, output, params.reduce));
  MIDGE_TRY(node.RequireQuantized(input) && node.RequireQuantized(output));
  const uint32_t count = params.reduce.reduced.Count();
  params.scale = ScaleOfRatio(input.scale, 1, output.scale);
  if (params.reduce.reduction == Reduction::kMean && count != 0) {
    params.scale = DivideScale(params.scale, count);
  }
  params.offset = WrappingMul(-input.zero_point, static_cast<int32_t>(count));
  // TFLM gives the stored value 0 for a sum of nothing.
  params.zero_point = count != 0 ? output.zero_point : 0;
  const Range<int32_t> range = RangeOf(output.type);
  params.min = static_cast<int16_t>(range.min);
  params.max = static_cast<int16_t>(range.max);
  const bool tuned =
      HasDspExtras(node) && input.type == Type::kInt8 && dsp::SumsByWords(params.reduce);
  const uint32_t cycles =
      tuned ? CyclesOf(node.target(), Effort::kLookUp) : CyclesOf(node.target(), Effort::kFold);
  node.SetRange(output.count, CyclesOfOutput(node, count, cycles), tuned ? 4 : 1);
  return node.Emit(tuned ? by_words : kernel, params, input, output);
}

}  // namespace

bool PrepareSumInt8(Node& node) {
  const NamedKernel own = ReplacementFor<portable::QuantizedSumInt8>(node);
  if (own.function != nullptr) return PrepareQuantizedSum(node, own, own);
  const NamedKernel plain = MIDGE_KERNEL(portable::QuantizedSumInt8);
  const bool has_dsp = HasDspExtras(node);
  return PrepareQuantizedSum(node, plain, has_dsp ? MIDGE_KERNEL(dsp::QuantizedSumInt8) : plain);
}

bool PrepareSumUint8(Node& node) {
  const NamedKernel kernel = MIDGE_KERNEL(portable::QuantizedSumUint8);
  return PrepareQuantizedSum(node, kernel, kernel);
}

bool PrepareSumInt16(Node& node) {
  const NamedKernel kernel = MIDGE_KERNEL(portable::QuantizedSumInt16);
  return PrepareQuantizedSum(node, kernel, kernel);
}

bool PrepareReduceBool(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceBool));
}

bool PrepareReduceInt8(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceInt8));
}

bool PrepareReduceUint8(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceUint8));
}

bool PrepareReduceInt16(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceInt16));
}

bool PrepareReduceInt32(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceInt32));
}

bool PrepareReduceInt64(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceInt64));
}

bool PrepareReduceFloat32(Node& node) {
  return PrepareReduce(node, MIDGE_KERNEL(portable::ReduceFloat32));
}

}  // namespace midge
