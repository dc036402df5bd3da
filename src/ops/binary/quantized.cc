// Quantised arithmetic on two inputs. Each ratio of scales is formed in the precision that TFLM
// uses for it, float or double, because the last bit of a multiplier can show in a result.
#include "kernels/dsp/binary_quantized.h"
#include "kernels/portable/binary_quantized.h"
#include "ops/binary/operands.h"
#include "ops/isa_rules.h"
#include "ops/quantization.h"
#include "ops/tuning.h"

namespace midge {
namespace {

using Params = portable::QuantizedBinaryParams;

// Fills the scales, and may change the headroom and the sign.
using ScaleRule = void (*)(const BinaryOperands& operands, Params& params);

// Brings both inputs to twice the larger scale, and returns the larger.
float AlignInputs(const BinaryOperands& operands, Params& params) {
  const float larger = Max(operands.inputs[0].scale, operands.inputs[1].scale);
  for (uint32_t input = 0; input < 2; ++input) {
    params.input_scales[input] = ScaleOfRatio(operands.inputs[input].scale, 0.5F, larger);
  }
  return larger;
}

void AddScales(const BinaryOperands& operands, Params& params) {
  params.output_scale =
      ScaleOfRatio(AlignInputs(operands, params), 2 / static_cast<float>(1 << params.headroom),
                   operands.output.scale);
}

void SubScales(const BinaryOperands& operands, Params& params) {
  const float larger = Max(operands.inputs[0].scale, operands.inputs[1].scale);
  for (uint32_t input = 0; input < 2; ++input) {
    params.input_scales[input] = ScaleOfRatio(operands.inputs[input].scale / larger, 0.5F, 1);
  }
  params.output_scale =
      ScaleOfRatio(larger / operands.output.scale, 2, static_cast<float>(1 << params.headroom));
  params.second_sign = -1;
}

void SquaredDifferenceScales(const BinaryOperands& operands, Params& params) {
  params.headroom = operands.output.type == Type::kInt16 ? 0 : 7;
  params.second_sign = -1;
  const float common = AlignInputs(operands, params) * (params.headroom == 0 ? 2 : 0x1p-6F);
  params.output_scale = ScaleOfRatio(common, common, operands.output.scale);
}

void MulScales(const BinaryOperands& operands, Params& params) {
  params.output_scale =
      ScaleOfRatio(operands.inputs[0].scale, operands.inputs[1].scale, operands.output.scale);
}

void DivScales(const BinaryOperands& operands, Params& params) {
  params.output_scale = ScaleOfRatio(
      operands.inputs[0].scale / (operands.inputs[1].scale * operands.output.scale), 1, 1);
}

void PreluScales(const BinaryOperands& operands, Params& params) {
  MulScales(operands, params);
  params.input_scales[0] = ScaleOfRatio(operands.inputs[0].scale, 1, operands.output.scale);
}

MIDGE_NOINLINE bool FillParams(Node& node, const BinaryOperands& operands, Params& params) {
  const Tensor& output = operands.output;
  const bool wide = output.type == Type::kInt16;
  const bool narrow_alpha = wide && node.code() == BuiltinCode::PRELU;
  MIDGE_TRY(node.RequireType(operands.inputs[1], narrow_alpha ? Type::kInt8 : output.type));
  for (uint32_t input = 0; input < 2; ++input) {
    MIDGE_TRY(node.RequireQuantized(operands.inputs[input]));
    params.input_scales[input] = {1 << 30, 1};
    params.zero_points[input] = static_cast<int16_t>(operands.inputs[input].zero_point);
  }
  // An operator with no options has no activation, so gets the type's range.
  Range<int32_t> range;
  MIDGE_TRY(ActivationRange(node, 0, output, range));
  params.output_zero_point = static_cast<int16_t>(output.zero_point);
  params.min = static_cast<int16_t>(range.min);
  params.max = static_cast<int16_t>(range.max);
  params.headroom = wide ? portable::kSumHeadroom16 : portable::kSumHeadroom8;
  params.second_sign = 1;
  return true;
}

// The order does not change a sum, and the tuned kernels want the larger scale first.
MIDGE_NOINLINE void OrderAddends(const Node& node, BinaryOperands& operands) {
  Tensor* inputs = operands.inputs;
  if (inputs[0].type != inputs[1].type || inputs[0].scale >= inputs[1].scale) return;
  inputs[0] = inputs[1];
  inputs[1] = node.input(0);
}

struct Recipe {
  ScaleRule rule;
  NamedKernel twin;
  NamedKernel tuned;  // It may have no function.
};

// Apart from its caller, so that the params are not on the stack while the output is shaped.
MIDGE_NOINLINE bool EmitQuantized(Node& node, BinaryOperands& operands, const Recipe& recipe) {
  portable::Broadcasting<Params> params;
  MIDGE_TRY(FillParams(node, operands, params.operation));
  recipe.rule(operands, params.operation);
  const bool fits = recipe.tuned.function != nullptr && dsp::CanCombine(params.operation);
  operands.element_cycles =
      fits ? CyclesOf(node.target(), Effort::kTunedPair) : CyclesOf(node.target(), Effort::kPair);
  return operands.EmitProduced(node, fits ? recipe.tuned : recipe.twin, &params, params.walk);
}

MIDGE_NOINLINE bool PrepareQuantized(Node& node, ScaleRule rule, NamedKernel twin,
                                     NamedKernel tuned = {}) {
  const Recipe recipe = {rule, twin, tuned};
  BinaryOperands operands(node);
  if (node.code() == BuiltinCode::ADD) OrderAddends(node, operands);
  return ProduceBroadcast(node, operands.inputs, 2, operands.output) &&
         EmitQuantized(node, operands, recipe);
}

MIDGE_INLINE NamedKernel IfDsp(const Node& node, NamedKernel kernel) {
  return node.target().has_dsp() ? kernel : NamedKernel{};
}

MIDGE_INLINE NamedKernel IfDspExtras(const Node& node, NamedKernel kernel) {
  return HasDspExtras(node) ? kernel : NamedKernel{};
}

}  // namespace

bool PrepareAddInt8(Node& node) {
  const NamedKernel own = ReplacementFor<portable::AddInt8>(node);
  if (own.function != nullptr) return PrepareQuantized(node, AddScales, own, own);
  return PrepareQuantized(node, AddScales, MIDGE_KERNEL(portable::AddInt8),
                          IfDsp(node, MIDGE_KERNEL(dsp::AddInt8)));
}

bool PrepareAddUint8(Node& node) {
  return PrepareQuantized(node, AddScales, MIDGE_KERNEL(portable::AddUint8));
}

bool PrepareAddInt16(Node& node) {
  const NamedKernel own = ReplacementFor<portable::AddInt16>(node);
  if (own.function != nullptr) return PrepareQuantized(node, AddScales, own, own);
  return PrepareQuantized(node, AddScales, MIDGE_KERNEL(portable::AddInt16),
                          IfDspExtras(node, MIDGE_KERNEL(dsp::AddInt16)));
}

bool PrepareSubInt8(Node& node) {
  return PrepareQuantized(node, SubScales, MIDGE_KERNEL(portable::AddInt8),
                          IfDspExtras(node, MIDGE_KERNEL(dsp::SubInt8)));
}

bool PrepareSubUint8(Node& node) {
  return PrepareQuantized(node, SubScales, MIDGE_KERNEL(portable::AddUint8));
}

bool PrepareSubInt16(Node& node) {
  return PrepareQuantized(node, SubScales, MIDGE_KERNEL(portable::AddInt16),
                          IfDspExtras(node, MIDGE_KERNEL(dsp::SubInt16)));
}

bool PrepareMulInt8(Node& node) {
  const NamedKernel own = ReplacementFor<portable::MulInt8>(node);
  if (own.function != nullptr) return PrepareQuantized(node, MulScales, own, own);
  return PrepareQuantized(node, MulScales, MIDGE_KERNEL(portable::MulInt8),
                          IfDsp(node, MIDGE_KERNEL(dsp::MulInt8)));
}

bool PrepareMulUint8(Node& node) {
  return PrepareQuantized(node, MulScales, MIDGE_KERNEL(portable::MulUint8));
}

bool PrepareMulInt16(Node& node) {
  return PrepareQuantized(node, MulScales, MIDGE_KERNEL(portable::MulInt16),
                          IfDspExtras(node, MIDGE_KERNEL(dsp::MulInt16)));
}

bool PrepareDivInt8(Node& node) {
  return PrepareQuantized(node, DivScales, MIDGE_KERNEL(portable::DivInt8));
}

bool PrepareDivUint8(Node& node) {
  return PrepareQuantized(node, DivScales, MIDGE_KERNEL(portable::DivUint8));
}

bool PrepareSquaredDifferenceInt8(Node& node) {
  return PrepareQuantized(node, SquaredDifferenceScales,
                          MIDGE_KERNEL(portable::SquaredDifferenceInt8),
                          IfDspExtras(node, MIDGE_KERNEL(dsp::SquaredDifferenceInt8)));
}

bool PrepareSquaredDifferenceInt16(Node& node) {
  return PrepareQuantized(node, SquaredDifferenceScales,
                          MIDGE_KERNEL(portable::SquaredDifferenceInt16));
}

bool PreparePreluInt8(Node& node) {
  return PrepareQuantized(node, PreluScales, MIDGE_KERNEL(portable::PreluInt8));
}

bool PreparePreluUint8(Node& node) {
  return PrepareQuantized(node, PreluScales, MIDGE_KERNEL(portable::PreluUint8));
}

bool PreparePreluInt16(Node& node) {
  return PrepareQuantized(node, PreluScales, MIDGE_KERNEL(portable::PreluInt16));
}

}  // namespace midge
