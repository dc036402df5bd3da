// What the operators that move elements share.
#pragma once

#include "kernels/portable/strided_copy.h"
#include "ops/node.h"

namespace midge {

// A node with one output, of the same type as the input that supplies its elements.
struct Move {
  Move(Node& owner, uint32_t input_index);

  [[nodiscard]] uint32_t rank() const { return input.rank(); }
  // In bytes, between neighbours along an axis of the input.
  [[nodiscard]] uint32_t Stride(uint32_t axis) const;

  // Each of these gives the output `shape`.
  bool Produce();
  // The output is `copy` of the input; it may share or overlap the input's memory.
  bool EmitCopy(portable::StridedCopy& copy);

  // Takes the shape that the file has for the output, when only data could say better.
  bool TakeStoredShape();

  // Emits a kernel of kernels/portable/box.h. Its indices are input `first_indices` and the next.
  enum Direction : uint8_t { kOutputIsInner, kOutputIsOuter };
  bool EmitBox(NamedKernel kernel, Direction direction, uint32_t mode, uint32_t first_indices);

  Node& node;
  Tensor input;
  Tensor output;
  Dims shape;  // The input's, at first.
  uint32_t element_bytes;
};

// The tensor is int32 or int64, and has that many elements.
bool RequireIndices(Node& node, const Tensor& tensor, uint32_t count);
bool RequireConstantIndices(Node& node, const Tensor& tensor, uint32_t count);

// Reads a constant that lists a shape.
bool ReadShape(Node& node, const Tensor& tensor, Dims& shape);

// The sum of the two margins in a row of constant paddings or crops.
bool ReadMargins(Node& node, const Tensor& margins, uint32_t row, int32_t& sum);

// A derived size, saturated so that Node::Produce refuses one that is too large.
int32_t SizeOf(int64_t size);

bool EmitStridedCopy(Node& node, NamedKernel kernel, const portable::StridedCopy& copy, Ref from,
                     Ref to);

}  // namespace midge
