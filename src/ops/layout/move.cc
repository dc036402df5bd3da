#include "ops/layout/move.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/box.h"

namespace midge {

using portable::StridedCopy;

Move::Move(Node& owner, uint32_t input_index)
    : node(owner),
      input(owner.input(input_index)),
      output(owner.output(0)),
      shape(input.shape),
      element_bytes(input.element_bytes()) {}

uint32_t Move::Stride(uint32_t axis) const {
  return Product(input.shape, axis + 1, rank()) * element_bytes;
}

bool Move::Produce() { return node.RequireType(output, input.type) && node.Produce(output, shape); }

bool Move::EmitCopy(StridedCopy& copy) {
  MIDGE_TRY(node.RequireType(output, input.type));
  if (copy.rank == 1 && copy.run_bytes() == input.bytes()) return node.Alias(output, shape, input);
  MIDGE_TRY(node.Produce(output, shape));

  bool moves_down = true;
  for (uint32_t axis = 1; axis < copy.rank; ++axis) {
    moves_down &= static_cast<int32_t>(copy.axes[axis].from_stride) >=
                  static_cast<int32_t>(copy.axes[axis].to_stride);
  }
  if (moves_down) {
    node.AllowOverlap(output, input, 0);
  } else {
    copy.PreferManyRows();
  }
  return EmitStridedCopy(node, MIDGE_KERNEL(portable::CopyStrided), copy, input, output);
}

bool Move::TakeStoredShape() {
  MIDGE_TRY(node.RequireRank(output, rank()));
  for (uint32_t axis = 0; axis < rank(); ++axis) shape[axis] = output.shape[axis];
  return true;
}

bool Move::EmitBox(NamedKernel kernel, Direction direction, uint32_t mode, uint32_t first_indices) {
  static_assert(portable::BoxParams::kMaxRank == kMaxRank);
  const bool output_is_outer = direction == kOutputIsOuter;
  const Tensor indices = node.input(first_indices);
  portable::BoxParams params = {static_cast<uint8_t>(rank()),
                                static_cast<uint8_t>(element_bytes),
                                static_cast<uint8_t>(indices.element_bytes()),
                                static_cast<uint8_t>(mode),
                                {},
                                {}};
  int32_t* input_sizes = output_is_outer ? params.inner : params.outer;
  int32_t* output_sizes = output_is_outer ? params.outer : params.inner;
  for (uint32_t axis = 0; axis < rank(); ++axis) {
    input_sizes[axis] = input.shape[axis];
    output_sizes[axis] = shape[axis];
  }
  return node.Emit(kernel, params, output_is_outer ? output.ref : input.ref,
                   output_is_outer ? input.ref : output.ref, indices,
                   node.input(first_indices + 1));
}

bool RequireIndices(Node& node, const Tensor& tensor, uint32_t count) {
  return (tensor.type == Type::kInt64 || node.RequireType(tensor, Type::kInt32)) &&
         node.RequireCount(tensor, count);
}

bool RequireConstantIndices(Node& node, const Tensor& tensor, uint32_t count) {
  return RequireIndices(node, tensor, count) && (count == 0 || node.RequireConstant(tensor));
}

bool ReadShape(Node& node, const Tensor& tensor, Dims& shape) {
  if (tensor.count > kMaxRank) {
    return node.Fail(Reason::kResultRank, kMaxRank, static_cast<int32_t>(tensor.count));
  }
  shape.rank = tensor.count;
  for (uint32_t axis = 0; axis < tensor.count; ++axis) {
    MIDGE_TRY(node.RequireConstant(tensor));
    if (tensor.type == Type::kInt8) {
      shape[axis] = node.data<int8_t>(tensor)[axis];
    } else if (tensor.type == Type::kInt16) {
      shape[axis] = node.data<int16_t>(tensor)[axis];
    } else {
      MIDGE_TRY(node.RequireIntegers(tensor));
      shape[axis] = node.IntegerAt(tensor, axis);
    }
    if (shape[axis] < 0)
      return node.FailOnAxis(Reason::kValueTooSmall, tensor, axis, 0, shape[axis]);
  }
  return true;
}

bool ReadMargins(Node& node, const Tensor& margins, uint32_t row, int32_t& sum) {
  const int32_t before = node.IntegerAt(margins, 2 * row);
  const int32_t after = node.IntegerAt(margins, 2 * row + 1);
  sum = SizeOf(int64_t{before} + after);
  return Min(before, after) >= 0 ||
         node.FailOnAxis(Reason::kValueTooSmall, margins, row, 0, Min(before, after));
}

int32_t SizeOf(int64_t size) { return static_cast<int32_t>(Clamp<int64_t>(size, -1, INT32_MAX)); }

bool EmitStridedCopy(Node& node, NamedKernel kernel, const StridedCopy& copy, Ref from, Ref to) {
  const Ref operands[] = {from, to};
  return node.EmitStep(kernel, &copy, operands, {static_cast<uint16_t>(copy.stored_bytes()), 2});
}

}  // namespace midge
