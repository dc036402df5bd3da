// The six comparisons.
#include "kernels/portable/compare.h"
#include "ops/binary/operands.h"
#include "ops/quantization.h"
#include "ops/unary/integer_type.h"

namespace midge {
namespace {

MIDGE_NOINLINE portable::CompareParams CompareParamsOf(const Node& node, Type type) {
  using portable::kEqual, portable::kGreater, portable::kLess, portable::kUnordered;
  const BuiltinCode code = node.code();
  const int true_for = code == BuiltinCode::EQUAL           ? kEqual
                       : code == BuiltinCode::LESS          ? kLess
                       : code == BuiltinCode::LESS_EQUAL    ? kLess | kEqual
                       : code == BuiltinCode::GREATER       ? kGreater
                       : code == BuiltinCode::GREATER_EQUAL ? kGreater | kEqual
                                                            : kLess | kGreater | kUnordered;
  return {static_cast<uint8_t>(true_for), IntegerOf(type), 0};
}

MIDGE_NOINLINE bool PreparePlain(Node& node, NamedKernel kernel) {
  BinaryOperands operands(node);
  const Type type = operands.inputs[0].type;
  portable::Broadcasting<portable::CompareParams> params;
  params.operation = CompareParamsOf(node, type);
  return node.RequireType(operands.inputs[1], type) && operands.Emit(node, kernel, params);
}

}  // namespace

bool PrepareCompareFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::CompareFloat32));
}

bool PrepareCompareIntegers(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::CompareIntegers));
}

bool PrepareCompareQuantized(Node& node) {
  BinaryOperands operands(node);
  const Tensor* inputs = operands.inputs;
  const float larger = Max(inputs[0].scale, inputs[1].scale);
  if (larger == 0) return PrepareCompareIntegers(node);
  MIDGE_TRY(node.RequireType(inputs[1], inputs[0].type));
  portable::Broadcasting<portable::QuantizedCompareParams> params;
  params.operation.compare = CompareParamsOf(node, inputs[0].type);
  // TFLM compares 8-bit values as real numbers with 8 fraction bits, and takes only scales below 1.
  // In the other cases the larger scale is the unit.
  const float unit = larger < 1 && inputs[0].type != Type::kInt16 ? 1 : larger;
  for (uint32_t input = 0; input < 2; ++input) {
    MIDGE_TRY(node.RequireQuantized(inputs[input]));
    params.operation.zero_points[input] = static_cast<int16_t>(inputs[input].zero_point);
    params.operation.scales[input] = ScaleOfRatio(inputs[input].scale, 1, unit);
  }
  operands.element_cycles = CyclesOf(node.target(), Effort::kPair);
  return operands.Emit(node, MIDGE_KERNEL(portable::CompareQuantized), params);
}

}  // namespace midge
