// Quantised LOGISTIC, TANH, HARD_SWISH and RSQRT.
#include "kernels/portable/activations.h"

#include <float.h>

#include "kernels/dsp/hard_swish.h"
#include "kernels/portable/elementary.h"
#include "ops/quantization.h"
#include "ops/tuning.h"
#include "ops/unary/fixed_output.h"
#include "ops/unary/integer_type.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

MIDGE_NOINLINE bool PrepareSigmoidBytes(Node& node, NamedKernel kernel, float stretch) {
  UnaryOperands operands(node);
  const Tensor& input = operands.input;
  MIDGE_TRY(node.RequireQuantized(input));
  // As in TFLM, the rest of the output's quantisation is taken on trust.
  if (node.code() == BuiltinCode::LOGISTIC) {
    MIDGE_TRY(RequireZeroPoint(node, operands.output, INT8_MIN + operands.flip()));
  }
  portable::SigmoidBytesParams params;
  params.scale = ScaleOfRatio(input.scale, 1 << 27, 1);
  params.step = RoundToInt32(input.scale * stretch * params.kStepUnit);
  params.radius =
      static_cast<uint16_t>(Min<int32_t>((15 << 27) >> Max<int32_t>(params.scale.shift, 0), 256));
  params.flip = operands.flip();
  params.zero_point = static_cast<int8_t>(input.zero_point - params.flip);
  return operands.EmitMap(node, kernel, params);
}

// The scales that TFLM takes for a power of two: those whose float log2 is within 0.001 of whole.
constexpr Range<float> kNearQ15 = {0x1.ffa528p-16F, 0x1.002d72p-15F};
constexpr Range<float> kNearQ12 = {0x1.ffa538p-13F, 0x1.002d6ap-12F};
constexpr Range<float> kNearQ11 = {0x1.ffa530p-12F, 0x1.002d6ep-11F};

MIDGE_NOINLINE bool Holds(const Range<float>& range, float value) {
  return value >= range.min && value <= range.max;
}

portable::SigmoidScale SigmoidScaleOf(float scale, bool takes_q11) {
  if (Holds(kNearQ12, scale)) return portable::kFromQ12;
  if (takes_q11 && Holds(kNearQ11, scale)) return {2 * portable::kFromQ12.multiplier, 0};
  // TFLM doubles this product until it passes 32767 / 2. It is exactly multiplier / 2^bits.
  const Scale product = ScaleOfRatio(Min(scale, 65536.0F), 3 * 4096, 1);
  const int32_t bits = 31 - product.shift;
  const int32_t shift = Clamp<int32_t>(bits - (product.multiplier > 32767 << 16 ? 17 : 16), 0, 31);
  return {product.multiplier >> Min<int32_t>(bits - shift, 31), shift};
}

MIDGE_NOINLINE bool PrepareSigmoidInt16(Node& node, NamedKernel kernel) {
  UnaryOperands operands(node);
  const Tensor& output = operands.output;
  MIDGE_TRY(node.RequireQuantized(operands.input) && RequireZeroPoint(node, operands.input, 0) &&
            RequireZeroPoint(node, output, 0));
  if (!Holds(kNearQ15, output.scale)) return FailOnScale(node, output, 32768);
  const portable::SigmoidInt16Params params = {
      SigmoidScaleOf(operands.input.scale, node.code() == BuiltinCode::TANH)};
  return operands.Emit(node, kernel, Effort::kInteger, params);
}

MIDGE_NOINLINE portable::Scale16 Scale16Of(float real) {
  const Scale scale = ScaleOfRatio(real, 1, 1);
  const int32_t multiplier = Min<int32_t>(((scale.multiplier >> 15) + 1) >> 1, INT16_MAX);
  // Every input but 0 saturates long before a shift of 16.
  return {static_cast<int16_t>(multiplier), static_cast<int16_t>(Min<int32_t>(scale.shift, 16))};
}

}  // namespace

bool PrepareLogisticBytes(Node& node) {
  return PrepareSigmoidBytes(node, MIDGE_KERNEL(portable::LogisticBytes), 1);
}

bool PrepareTanhBytes(Node& node) {
  return PrepareSigmoidBytes(node, MIDGE_KERNEL(portable::TanhBytes), 2);
}

bool PrepareLogisticInt16(Node& node) {
  return PrepareSigmoidInt16(node, MIDGE_KERNEL(portable::LogisticInt16));
}

bool PrepareTanhInt16(Node& node) {
  return PrepareSigmoidInt16(node, MIDGE_KERNEL(portable::TanhInt16));
}

bool PrepareHardSwishBytes(Node& node) {
  UnaryOperands operands(node);
  MIDGE_TRY(operands.RequireQuantized(node));
  const float fine_scale = operands.input.scale / 128;
  const uint8_t flip = operands.flip();
  const portable::HardSwishParams params = {
      Scale16Of(fine_scale / (3.0F / 32768)), Scale16Of(fine_scale / operands.output.scale),
      static_cast<int8_t>(operands.input.zero_point - flip),
      static_cast<int8_t>(operands.output.zero_point - flip), flip};
  if (params.output.shift > 0) {
    return node.Fail(Reason::kScaleRatio, operands.output, 0, params.output.shift);
  }
  const bool tuned = HasDspExtras(node) && dsp::CanHardSwish(params);
  return operands.EmitMap(
      node, tuned ? MIDGE_KERNEL(dsp::HardSwishInt8) : MIDGE_KERNEL(portable::HardSwishBytes),
      params);
}

bool PrepareRsqrtQuantized(Node& node) {
  UnaryOperands operands(node);
  MIDGE_TRY(operands.RequireQuantized(node));
  const Tensor& input = operands.input;
  const Range<int32_t> range = RangeOf(input.type);
  // IEEE 754 defines the square root exactly, so every core agrees on it.
  const float unit = portable::SquareRoot(input.scale) * operands.output.scale;
  const portable::RsqrtParams params = {ScaleOfRatio(0x1p-20F, 1, Max(unit, FLT_MIN)),
                                        static_cast<int16_t>(input.zero_point),
                                        static_cast<int16_t>(operands.output.zero_point),
                                        static_cast<int16_t>(range.max),
                                        IntegerOf(input.type),
                                        0};
  if (input.zero_point != range.min) {
    node.SetRange(input.count, CyclesOf(node.target(), Effort::kFold));
    MIDGE_TRY(node.Emit(MIDGE_KERNEL(portable::CheckRsqrtInput), params, input));
  }
  return operands.EmitMap(node, MIDGE_KERNEL(portable::Rsqrt), params);
}

}  // namespace midge
