// SVDF.
#include "kernels/dsp/svdf.h"

#include "ops/quantization.h"
#include "ops/recurrent/checks.h"
#include "ops/tuning.h"

namespace midge {
namespace {

using namespace svdf_operand;

enum Field : uint8_t { kRankField, kActivationField };

// The node's inputs and its output, which are in the order of the kernels' operands.
struct Svdf {
  explicit Svdf(const Node& node) {
    for (uint32_t i = 0; i < kOutput; ++i) tensors[i] = node.input(i);
    tensors[kOutput] = node.output(0);
  }

  bool Check(Node& node, Type state_type, Type bias_type, SvdfShape& shape);

  bool Emit(Node& node, NamedKernel kernel, const void* params, uint16_t params_bytes,
            Ref scratch) const {
    Ref operands[svdf_operand::kCount];
    for (uint32_t i = 0; i < kScratch; ++i) operands[i] = tensors[i];
    operands[kScratch] = scratch;
    return node.EmitStep(kernel, params, operands, {params_bytes, svdf_operand::kCount});
  }

  Tensor tensors[kOutput + 1];
};

bool Svdf::Check(Node& node, Type state_type, Type bias_type, SvdfShape& shape) {
  auto& [input, feature_weights, time_weights, bias, state, output] = tensors;
  if (!state.present()) return node.Fail(Reason::kMissingInput, 0, kState);
  MIDGE_TRY(node.RequireRank(input, 2));
  shape.batches = input.dim(0);
  shape.depth = input.dim(1);
  shape.memory = time_weights.last_dim();
  const uint32_t filters = feature_weights.count / feature_weights.last_dim();
  MIDGE_TRY(RequireMatrix(node, feature_weights, input.type, filters, shape.depth));
  MIDGE_TRY(RequireMatrix(node, time_weights, state_type, filters, shape.memory));
  MIDGE_TRY(RequireState(node, state, state_type, shape.batches, time_weights.count));

  const auto rank = node.Option<int32_t>(kRankField);
  shape.rank = static_cast<uint32_t>(rank);
  if (rank <= 0 || filters % shape.rank != 0) {
    return node.Fail(Reason::kSvdfRank, feature_weights, static_cast<int32_t>(filters), rank);
  }
  shape.units = filters / shape.rank;
  MIDGE_TRY(!bias.present() ||
            (node.RequireType(bias, bias_type) && node.RequireCount(bias, shape.units)));
  Dims derived(input.shape);
  derived[1] = static_cast<int32_t>(shape.units);
  node.CountMacs(uint64_t{shape.batches} * (feature_weights.count + time_weights.count));
  return node.Produce(output, derived);
}

// In float, as TFLM works it out.
Scale ScaleOfProduct(const Tensor& a, const Tensor& b, const Tensor& result) {
  return ScaleOfRatio(a.scale * b.scale / result.scale, 1, 1);
}

}  // namespace

bool PrepareSvdfFloat32(Node& node) {
  Svdf svdf(node);
  SvdfFloatParams params;
  MIDGE_TRY(svdf.Check(node, Type::kFloat32, Type::kFloat32, params.shape));
  const auto activation = node.Option<int8_t>(kActivationField);
  params.curve = activation == kTanhActivation      ? SvdfFloatParams::kTanh
                 : activation == kSignBitActivation ? SvdfFloatParams::kSignBit
                                                    : SvdfFloatParams::kClamp;
  Range<float> range = {0, 0};
  MIDGE_TRY(params.curve != SvdfFloatParams::kClamp ||
            ActivationRange(node, kActivationField, range));
  params.min = range.min;
  params.max = range.max;
  return svdf.Emit(node, MIDGE_KERNEL(portable::SvdfFloat32), &params, sizeof params, Ref::kAbsent);
}

// Like TFLM's, it ignores the activation, which converters express in the output's range.
bool PrepareSvdfInt8(Node& node) {
  Svdf svdf(node);
  const auto& [input, feature_weights, time_weights, bias, state, output] = svdf.tensors;
  SvdfIntegerParams params;
  const bool narrow = time_weights.type == Type::kInt8;
  MIDGE_TRY(svdf.Check(node, narrow ? Type::kInt8 : Type::kInt16, Type::kInt32, params.shape));
  for (const Tensor& tensor : svdf.tensors)
    MIDGE_TRY(&tensor == &bias || node.RequireQuantized(tensor));
  params.to_state = ScaleOfProduct(input, feature_weights, state);
  params.to_output = ScaleOfProduct(state, time_weights, output);
  params.input_zero_point = static_cast<int16_t>(input.zero_point);
  params.state_zero_point = static_cast<int16_t>(state.zero_point);
  params.output_zero_point = static_cast<int16_t>(output.zero_point);
  params.state_bytes = narrow ? 1 : 2;

  if (HasDspExtras(node) && dsp::CanSumRows(params.shape.depth, feature_weights.dim(0)) &&
      params.to_state.multiplier != 0 && params.to_output.multiplier != 0 &&
      (narrow || state.zero_point == 0)) {
    return svdf.Emit(node, MIDGE_KERNEL(dsp::SvdfInt8), &params, sizeof params,
                     node.Scratch(dsp::SvdfScratchBytes(params.shape)));
  }
  return svdf.Emit(node, MIDGE_KERNEL(portable::SvdfInt8), &params, sizeof params, Ref::kAbsent);
}

}  // namespace midge
