// Float operators of one input, and LOGICAL_NOT.
#include "kernels/portable/cast.h"
#include "kernels/portable/unary_float.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

MIDGE_NOINLINE bool PreparePlain(Node& node, NamedKernel kernel, Effort effort) {
  return UnaryOperands(node).Emit(node, kernel, effort);
}

}  // namespace

bool PrepareAbsFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::AbsFloat32), Effort::kBits);
}

bool PrepareNegFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::NegFloat32), Effort::kBits);
}

bool PrepareSquareFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SquareFloat32), Effort::kProduct);
}

bool PrepareSqrtFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SqrtFloat32), Effort::kQuotient);
}

bool PrepareRsqrtFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::RsqrtFloat32), Effort::kQuotient);
}

bool PrepareCeilFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::CeilFloat32), Effort::kQuotient);
}

bool PrepareFloorFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::FloorFloat32), Effort::kQuotient);
}

bool PrepareRoundFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::RoundFloat32), Effort::kQuotient);
}

bool PrepareSinFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SinFloat32), Effort::kCurve);
}

bool PrepareCosFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::CosFloat32), Effort::kCurve);
}

bool PrepareLogFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::LogFloat32), Effort::kCurve);
}

bool PrepareExpFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::ExpFloat32), Effort::kCurve);
}

bool PrepareEluFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::EluFloat32), Effort::kCurve);
}

bool PrepareHardSwishFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::HardSwishFloat32), Effort::kProduct);
}

bool PrepareLogisticFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::LogisticFloat32), Effort::kCurve);
}

bool PrepareTanhFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::TanhFloat32), Effort::kCurve);
}

bool PrepareGeluFloat32(Node& node) {
  return PreparePlain(node,
                      node.Flag(0) ? MIDGE_KERNEL(portable::ApproximateGeluFloat32)
                                   : MIDGE_KERNEL(portable::GeluFloat32),
                      Effort::kCurve);
}

bool PrepareLeakyReluFloat32(Node& node) {
  const portable::LeakyReluParams params = {node.Option<float>(0)};
  return UnaryOperands(node).Emit(node, MIDGE_KERNEL(portable::LeakyReluFloat32), Effort::kProduct,
                                  params);
}

bool PrepareDequantizeFloat16(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::WidenFloat16), Effort::kBits);
}

bool PrepareLogicalNot(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::LogicalNot), Effort::kBits);
}

}  // namespace midge
