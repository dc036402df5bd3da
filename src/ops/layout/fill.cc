// Operators that repeat values: FILL, ZEROS_LIKE, BROADCAST_TO, BROADCAST_ARGS and TILE.
#include "ops/layout/fill.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "kernels/portable/indices.h"
#include "ops/layout/move.h"

namespace midge {

using portable::StridedCopy;

uint32_t ZeroPattern(const Tensor& tensor) {
  if (tensor.type != Type::kInt8 && tensor.type != Type::kUint8) return 0;
  return static_cast<uint8_t>(tensor.zero_point) * 0x01010101U;
}

bool PatternOf(const Node& node, const Tensor& value, uint32_t& pattern) {
  const auto* bytes = node.data<uint8_t>(value);
  const uint32_t size = value.element_bytes();
  if (bytes == nullptr || size > sizeof pattern) return false;
  for (uint32_t i = sizeof pattern; i-- != 0;) pattern = pattern << 8 | bytes[i & (size - 1)];
  return true;
}

bool EmitFill(Node& node, const Tensor& output, uint32_t pattern) {
  return node.Emit(MIDGE_KERNEL(portable::Fill), portable::FillParams{output.bytes(), pattern},
                   output);
}

bool EmitFillFrom(Node& node, const Tensor& output, const Tensor& value) {
  if (uint32_t pattern = 0; PatternOf(node, value, pattern)) return EmitFill(node, output, pattern);
  StridedCopy copy(value.element_bytes());
  copy.AddDense(output.count, 0);
  return EmitStridedCopy(node, MIDGE_KERNEL(portable::CopyStrided), copy, value, output);
}

bool PrepareFill(Node& node) {
  Move fill(node, 1);
  return node.RequireCount(fill.input, 1) && ReadShape(node, node.input(0), fill.shape) &&
         fill.Produce() && EmitFillFrom(node, fill.output, fill.input);
}

// As in TFLM, the bytes are zero whatever the zero point.
bool PrepareZerosLike(Node& node) {
  Move fill(node, 0);
  return fill.Produce() && EmitFill(node, fill.output, 0);
}

bool PrepareBroadcastTo(Node& node) {
  Move move(node, 0);
  MIDGE_TRY(ReadShape(node, node.input(1), move.shape));
  if (move.rank() > move.shape.rank) return node.RequireRank(move.input, move.shape.rank);
  StridedCopy copy(move.element_bytes);
  uint32_t axis = move.rank();
  for (uint32_t result_axis = move.shape.rank; result_axis-- != 0;) {
    const auto size = static_cast<uint32_t>(move.shape[result_axis]);
    uint32_t stride = 0;
    if (axis != 0 && move.input.dim(--axis) != 1) {
      MIDGE_TRY(node.RequireSize(move.input, axis, size));
      stride = move.Stride(axis);
    }
    copy.AddDense(size, stride);
  }
  return move.EmitCopy(copy);
}

bool PrepareBroadcastArgs(Node& node) {
  constexpr uint32_t kLongestShape = UINT8_MAX;
  Move move(node, 0);
  const Tensor other = node.input(1);
  const uint32_t rank = Max(move.input.count, other.count);
  MIDGE_TRY(node.RequireRank(move.input, 1) && node.RequireRank(other, 1));
  MIDGE_TRY(node.RequireType(other, move.input.type));
  if (rank > kLongestShape) {
    return node.Fail(Reason::kResultRank, kLongestShape, static_cast<int32_t>(rank));
  }
  move.shape[0] = static_cast<int32_t>(rank);
  const portable::BroadcastShapesParams params = {
      static_cast<uint8_t>(move.element_bytes),
      {static_cast<uint8_t>(move.input.count), static_cast<uint8_t>(other.count)},
      static_cast<uint8_t>(rank)};
  return move.Produce() &&
         node.Emit(MIDGE_KERNEL(portable::BroadcastShapes), params, move.input, other, move.output);
}

bool PrepareTile(Node& node) {
  Move move(node, 0);
  const Tensor multiples = node.input(1);
  MIDGE_TRY(node.RequireCount(multiples, move.rank()) && ReadShape(node, multiples, move.shape));
  StridedCopy copy(move.element_bytes);
  // Each repeated axis takes two of the copy's; the others merge with their neighbours.
  uint32_t room = (StridedCopy::kMaxAxes - 1) / 2;
  for (uint32_t axis = move.rank(); axis-- != 0;) {
    const auto times = static_cast<uint32_t>(move.shape[axis]), size = move.input.dim(axis);
    if (times > 1 && room-- == 0) return node.Fail(Reason::kTileTooIntricate, move.input);
    copy.AddDense(size, move.Stride(axis));
    copy.AddDense(times, 0);
    move.shape[axis] = SizeOf(int64_t{times} * size);
  }
  return move.EmitCopy(copy);
}

}  // namespace midge
