// Operators that are linear on each side of zero: QUANTIZE between integers, the RELUs, ABS and
// NEG. Each ratio of scales is formed in the precision that TFLM uses for it.
#include "kernels/portable/rescale.h"
#include "kernels/dsp/requantize.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/unary_float.h"
#include "ops/quantization.h"
#include "ops/tuning.h"
#include "ops/unary/integer_type.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

using portable::RescaleParams;

// For one ratio on both sides of zero, and the output type's whole range.
MIDGE_NOINLINE bool FillParams(Node& node, const UnaryOperands& operands, bool in_float,
                               RescaleParams& params) {
  MIDGE_TRY(operands.RequireQuantized(node));
  const Tensor& input = operands.input;
  const Tensor& output = operands.output;
  const Range<int32_t> range = RangeOf(output.type);
  params.scale = in_float ? ScaleOfRatio(input.scale / output.scale, 1, 1)
                          : ScaleOfRatio(input.scale, 1, output.scale);
  params.negative_scale = params.scale;
  params.input_zero_point = input.zero_point;
  params.output_zero_point = output.zero_point;
  params.min = static_cast<int16_t>(range.min);
  params.max = static_cast<int16_t>(range.max);
  params.input_type = IntegerOf(input.type);
  params.output_type = IntegerOf(output.type);
  params.negative_sign = 1;
  return true;
}

NamedKernel ChooseLinear(const Node& node, const RescaleParams& params) {
  using portable::Integer;
  if (HasDspExtras(node) && dsp::CanRequantize(params.scale)) {
    const bool from8 = params.input_type == Integer::kInt8;
    if (from8 || params.input_type == Integer::kInt16) {
      if (params.output_type == Integer::kInt8) {
        return from8 ? MIDGE_KERNEL(dsp::RequantizeInt8) : MIDGE_KERNEL(dsp::RequantizeInt16ToInt8);
      }
      if (params.output_type == Integer::kInt16) {
        return from8 ? MIDGE_KERNEL(dsp::RequantizeInt8ToInt16)
                     : MIDGE_KERNEL(dsp::RequantizeInt16);
      }
    }
  }
  return MIDGE_KERNEL(portable::Rescale);
}

Range<float> ReluRange(BuiltinCode code) {
  return {code == BuiltinCode::RELU_N1_TO_1 ? -1.0F : 0.0F,
          code == BuiltinCode::RELU    ? portable::FloatFromBits(portable::kInfinityBits)
          : code == BuiltinCode::RELU6 ? 6.0F
                                       : 1.0F};
}

MIDGE_NOINLINE int16_t QuantizeBound(float real, float scale, const RescaleParams& params) {
  const int32_t steps = Clamp<int32_t>(RoundToInt32(real / scale), -65536, 65536);
  return static_cast<int16_t>(
      Clamp<int32_t>(params.output_zero_point + steps, params.min, params.max));
}

}  // namespace

bool PrepareRequantize(Node& node) {
  UnaryOperands operands(node);
  RescaleParams params;
  MIDGE_TRY(FillParams(node, operands, false, params));
  const Tensor& input = operands.input;
  const Tensor& output = operands.output;
  const int32_t moved = input.type == Type::kUint8 && output.type == Type::kInt8   ? -128
                        : input.type == Type::kInt8 && output.type == Type::kUint8 ? 128
                                                                                   : 0;
  if (moved != 0 && input.scale == output.scale && input.zero_point + moved == output.zero_point &&
      !node.target().compiled) {
    return operands.Emit(node, MIDGE_KERNEL(portable::FlipSignBits), Effort::kLookUp);
  }
  return operands.EmitMap(node, ChooseLinear(node, params), params);
}

bool PrepareReluQuantized(Node& node) {
  UnaryOperands operands(node);
  Tensor& output = operands.output;
  // TFLM's RELU6 only clamps, whatever the output's quantisation says.
  if (node.code() == BuiltinCode::RELU6 && output.type != Type::kUint8) {
    output.scale = operands.input.scale;
    output.zero_point = operands.input.zero_point;
  }
  RescaleParams params;
  MIDGE_TRY(FillParams(node, operands, true, params));
  const Range<float> range = ReluRange(node.code());
  params.min = QuantizeBound(range.min, output.scale, params);
  params.max = QuantizeBound(range.max, output.scale, params);
  return operands.EmitMap(node, ChooseLinear(node, params), params);
}

bool PrepareReluFloat32(Node& node) {
  const Range<float> range = ReluRange(node.code());
  const portable::ReluParams params = {range.min, range.max};
  return UnaryOperands(node).Emit(node, MIDGE_KERNEL(portable::ReluFloat32), Effort::kBits, params);
}

bool PrepareLeakyReluQuantized(Node& node) {
  UnaryOperands operands(node);
  RescaleParams params;
  MIDGE_TRY(FillParams(node, operands, true, params));
  const float slope = operands.input.scale * node.Option<float>(0) / operands.output.scale;
  params.negative_scale =
      ScaleOfRatio(portable::FloatFromBits(portable::FloatBits(slope) & ~portable::kSignBit), 1, 1);
  params.negative_sign = slope < 0 ? -1 : 1;
  return operands.EmitMap(node, MIDGE_KERNEL(portable::Rescale), params);
}

bool PrepareSignInteger(Node& node) {
  UnaryOperands operands(node);
  const portable::SignParams params = {IntegerOf(operands.input.type),
                                       node.code() == BuiltinCode::ABS, 0};
  return node.RequireType(operands.output, operands.input.type) &&
         operands.Emit(node, MIDGE_KERNEL(portable::Negate), Effort::kInteger, params);
}

bool PrepareAbsQuantized(Node& node) {
  UnaryOperands operands(node);
  if (operands.input.type == Type::kInt16 && operands.input.scale == 0) {
    return PrepareSignInteger(node);
  }
  RescaleParams params;
  MIDGE_TRY(FillParams(node, operands, true, params));
  params.negative_scale.multiplier = -params.scale.multiplier;
  return operands.EmitMap(node, MIDGE_KERNEL(portable::Rescale), params);
}

}  // namespace midge
