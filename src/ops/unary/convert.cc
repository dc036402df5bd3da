// CAST, and QUANTIZE and DEQUANTIZE where one side is float.
#include "kernels/dsp/requantize.h"
#include "kernels/portable/cast.h"
#include "kernels/portable/quantize.h"
#include "ops/tuning.h"
#include "ops/unary/integer_type.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

portable::QuantizeParams ParamsOf(const Tensor& quantized) {
  return {quantized.scale, static_cast<int16_t>(quantized.zero_point), IntegerOf(quantized.type),
          0};
}

}  // namespace

bool PrepareQuantizeFloat32(Node& node) {
  UnaryOperands operands(node);
  const Tensor& output = operands.output;
  MIDGE_TRY(node.RequireQuantized(output));
  NamedKernel kernel = MIDGE_KERNEL(portable::Quantize);
  if (HasDspExtras(node) && dsp::CanQuantize(output.scale)) {
    if (output.type == Type::kInt8) kernel = MIDGE_KERNEL(dsp::QuantizeInt8);
    if (output.type == Type::kInt16) kernel = MIDGE_KERNEL(dsp::QuantizeInt16);
  }
  const Effort effort =
      kernel.function == portable::Quantize ? Effort::kQuotient : Effort::kProduct;
  return operands.Emit(node, kernel, effort, ParamsOf(output));
}

bool PrepareDequantize(Node& node) {
  UnaryOperands operands(node);
  const Tensor& input = operands.input;
  const auto axis = static_cast<uint32_t>(node.QuantizedAxis(input));
  Vector<float> scales;
  MIDGE_TRY(node.ChannelScales(input, axis < input.rank() ? axis : 0, scales));
  const bool packed = input.type == Type::kInt4;
  if (scales.size() == 1 && !packed) {
    return operands.Emit(node,
                         input.type == Type::kInt8    ? MIDGE_KERNEL(portable::DequantizeInt8)
                         : input.type == Type::kUint8 ? MIDGE_KERNEL(portable::DequantizeUint8)
                                                      : MIDGE_KERNEL(portable::DequantizeInt16),
                         Effort::kProduct, ParamsOf(input));
  }
  MIDGE_TRY(operands.Produce(node));
  if (input.count == 0) return true;
  const uint32_t run = Product(input.shape, scales.size() == 1 ? 0 : axis + 1, input.rank());
  const portable::DequantizeChannelsParams params = {
      scales.size(), run, static_cast<int16_t>(input.zero_point), IntegerOf(input.type), packed};
  const Bytes bytes = {reinterpret_cast<const uint8_t*>(scales.begin()), 4 * scales.size()};
  node.SetRange(input.count, CyclesOf(node.target(), Effort::kQuotient));
  return node.Emit(MIDGE_KERNEL(portable::DequantizeChannels), params, input, operands.output,
                   node.RefOf(bytes));
}

bool PrepareCast(Node& node) {
  UnaryOperands operands(node);
  const Tensor& input = operands.input;
  Tensor& output = operands.output;
  NamedKernel kernel = MIDGE_KERNEL(portable::CastIntegers);
  if (input.type == Type::kFloat16) {
    MIDGE_TRY(node.RequireType(output, Type::kFloat32));
    return operands.Emit(node, MIDGE_KERNEL(portable::WidenFloat16), Effort::kBits);
  }
  if (input.type == output.type) {
    return node.Alias(output, input.shape, input);
  } else if (input.type == Type::kFloat32) {
    kernel = MIDGE_KERNEL(portable::CastFromFloat32);
  } else if (output.type == Type::kFloat32) {
    kernel = MIDGE_KERNEL(portable::CastToFloat32);
  } else if (BitsOf(input.type) == BitsOf(output.type) && input.type != Type::kBool &&
             output.type != Type::kBool) {
    return node.Alias(output, input.shape, input);
  }
  const portable::CastParams params = {IntegerOf(input.type), IntegerOf(output.type), 0};
  return operands.Emit(
      node, kernel, output.type == Type::kFloat32 ? Effort::kQuotient : Effort::kInteger, params);
}

}  // namespace midge
