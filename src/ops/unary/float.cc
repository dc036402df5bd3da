// Float operators of one input, and LOGICAL_NOT.
#include "kernels/portable/cast.h"
#include "kernels/portable/map.h"
#include "kernels/portable/unary_float.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

MIDGE_NOINLINE bool PreparePlain(Node& node, NamedKernel kernel) {
  portable::MapParams params;
  return UnaryOperands(node).Emit(node, kernel, params);
}

}  // namespace

bool PrepareAbsFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::AbsFloat32));
}

bool PrepareNegFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::NegFloat32));
}

bool PrepareSquareFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SquareFloat32));
}

bool PrepareSqrtFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SqrtFloat32));
}

bool PrepareRsqrtFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::RsqrtFloat32));
}

bool PrepareCeilFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::CeilFloat32));
}

bool PrepareFloorFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::FloorFloat32));
}

bool PrepareRoundFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::RoundFloat32));
}

bool PrepareSinFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::SinFloat32));
}

bool PrepareCosFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::CosFloat32));
}

bool PrepareLogFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::LogFloat32));
}

bool PrepareExpFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::ExpFloat32));
}

bool PrepareEluFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::EluFloat32));
}

bool PrepareHardSwishFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::HardSwishFloat32));
}

bool PrepareLogisticFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::LogisticFloat32));
}

bool PrepareTanhFloat32(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::TanhFloat32));
}

bool PrepareGeluFloat32(Node& node) {
  return PreparePlain(node, node.Flag(0) ? MIDGE_KERNEL(portable::ApproximateGeluFloat32)
                                         : MIDGE_KERNEL(portable::GeluFloat32));
}

bool PrepareLeakyReluFloat32(Node& node) {
  portable::LeakyReluParams params = {0, node.Option<float>(0)};
  return UnaryOperands(node).Emit(node, MIDGE_KERNEL(portable::LeakyReluFloat32), params);
}

bool PrepareDequantizeFloat16(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::WidenFloat16));
}

bool PrepareLogicalNot(Node& node) {
  return PreparePlain(node, MIDGE_KERNEL(portable::LogicalNot));
}

}  // namespace midge
