// Float operators of two inputs.
#include "kernels/portable/binary_float.h"
#include "ops/binary/operands.h"
#include "ops/quantization.h"

namespace midge {
namespace {

MIDGE_NOINLINE bool PrepareActivated(Node& node, NamedKernel kernel, uint32_t element_cycles = 0) {
  BinaryOperands operands(node);
  operands.element_cycles = element_cycles;
  Range<float> range;
  MIDGE_TRY(operands.RequireOneType(node) && ActivationRange(node, 0, range));
  portable::Broadcasting<portable::FloatBinaryParams> params;
  params.operation = {range.min, range.max};
  return operands.Emit(node, kernel, params);
}

MIDGE_NOINLINE bool PreparePlain(Node& node, NamedKernel kernel, uint32_t element_cycles = 0) {
  BinaryOperands operands(node);
  operands.element_cycles = element_cycles;
  return operands.RequireOneType(node) && operands.Emit(node, kernel);
}

}  // namespace

bool PrepareAddFloat32(Node& node) {
  return PrepareActivated(node, MIDGE_KERNEL(portable::AddFloat32));
}

bool PrepareSubFloat32(Node& node) {
  return PrepareActivated(node, MIDGE_KERNEL(portable::SubFloat32));
}

bool PrepareMulFloat32(Node& node) {
  return PrepareActivated(node, MIDGE_KERNEL(portable::MulFloat32));
}

bool PrepareDivFloat32(Node& node) {
  return PrepareActivated(node, MIDGE_KERNEL(portable::DivFloat32),
                          CyclesOf(node.target(), Effort::kQuotient));
}

bool PrepareMaximumFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::MaximumFloat32));
}

bool PrepareMinimumFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::MinimumFloat32));
}

bool PrepareSquaredDifferenceFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SquaredDifferenceFloat32));
}

bool PreparePreluFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::PreluFloat32));
}

bool PrepareFloorDivFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::FloorDivFloat32),
                      CyclesOf(node.target(), Effort::kQuotient));
}

bool PrepareFloorModFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::FloorModFloat32),
                      CyclesOf(node.target(), Effort::kQuotient));
}

bool PreparePowFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::PowFloat32),
                      CyclesOf(node.target(), Effort::kCurve));
}

}  // namespace midge
