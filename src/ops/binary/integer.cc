// Operators of two inputs that ignore quantisation: on plain integers, and on bool.
#include "kernels/portable/binary_integer.h"
#include "ops/binary/operands.h"
#include "ops/quantization.h"
#include "ops/unary/integer_type.h"

namespace midge {
namespace {

using portable::IntegerOperation;

IntegerOperation OperationOf(BuiltinCode code) {
  switch (code) {
    case BuiltinCode::ADD:
      return IntegerOperation::kAdd;
    case BuiltinCode::SUB:
      return IntegerOperation::kSub;
    case BuiltinCode::MUL:
      return IntegerOperation::kMul;
    case BuiltinCode::DIV:
      return IntegerOperation::kDiv;
    case BuiltinCode::FLOOR_DIV:
      return IntegerOperation::kFloorDiv;
    case BuiltinCode::FLOOR_MOD:
      return IntegerOperation::kFloorMod;
    case BuiltinCode::SQUARED_DIFFERENCE:
      return IntegerOperation::kSquaredDifference;
    case BuiltinCode::POW:
      return IntegerOperation::kPow;
    case BuiltinCode::MAXIMUM:
    case BuiltinCode::LOGICAL_OR:
      return IntegerOperation::kMaximum;
    default:
      return IntegerOperation::kMinimum;
  }
}

MIDGE_NOINLINE bool PrepareInteger(Node& node, NamedKernel kernel) {
  BinaryOperands operands(node);
  MIDGE_TRY(operands.RequireOneType(node));
  const Tensor& output = operands.output;
  Range<int32_t> range = {INT8_MIN, INT8_MAX};
  // TFLM's int32 ADD ignores its fused activation.
  if (node.has_options() && !(node.code() == BuiltinCode::ADD && output.type == Type::kInt32)) {
    MIDGE_TRY(ActivationRange(node, 0, output, range));
  }
  portable::Broadcasting<portable::IntegerBinaryParams> params;
  params.operation = {OperationOf(node.code()), IntegerOf(output.type),
                      static_cast<int8_t>(Max<int32_t>(range.min, INT8_MIN)),
                      static_cast<int8_t>(Min<int32_t>(range.max, INT8_MAX))};
  return operands.Emit(node, kernel, params);
}

}  // namespace

bool PrepareArithmeticInt32(Node& node) {
  return PrepareInteger(node, MIDGE_KERNEL(portable::ArithmeticInt32));
}

bool PrepareArithmeticAnyInteger(Node& node) {
  return PrepareInteger(node, MIDGE_KERNEL(portable::ArithmeticAnyInteger));
}

bool PrepareExtremeInt8(Node& node) {
  return PrepareInteger(node, MIDGE_KERNEL(portable::ExtremeInt8));
}

bool PrepareExtremeUint8(Node& node) {
  return PrepareInteger(node, MIDGE_KERNEL(portable::ExtremeUint8));
}

bool PrepareExtremeInt16(Node& node) {
  return PrepareInteger(node, MIDGE_KERNEL(portable::ExtremeInt16));
}

}  // namespace midge
