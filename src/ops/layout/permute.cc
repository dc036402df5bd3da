// Operators that reorder all of their input: TRANSPOSE, REVERSE_V2, and those between space and
// depth or batch.
#include "kernels/dsp/transpose.h"
#include "kernels/portable/box.h"
#include "ops/layout/fill.h"
#include "ops/layout/move.h"
#include "ops/tuning.h"

namespace midge {
namespace {

using portable::CopyAxis;
using portable::StridedCopy;

// Brings the axes into the order that dsp::TransposeBytes needs, if they allow it.
bool ArrangeByteBlocks(StridedCopy& copy) {
  if (copy.rank < 3 || copy.run_bytes() != 1) return false;
  const CopyAxis rows = copy.axes[1];
  for (uint32_t axis = 2; axis < copy.rank; ++axis) {
    const CopyAxis columns = copy.axes[axis];
    if (columns.from_stride == 1 && columns.count >= 4 && rows.count >= 4) {
      const bool tall = rows.count >= columns.count;
      copy.axes[axis] = copy.axes[2];
      copy.axes[tall ? 1 : 2] = rows;
      copy.axes[tall ? 2 : 1] = columns;
      return true;
    }
  }
  return false;
}

// Either way, a row of blocks is a small transpose of pieces of block * depth elements.
bool MoveBlocksOfDepth(Node& node, bool to_space) {
  enum : uint8_t { kBlockSize };
  enum : uint8_t { kBatch, kHeight, kWidth, kDepth };
  Move move(node, 0);
  Dims& shape = move.shape;
  const auto block = node.Option<int32_t>(kBlockSize);
  MIDGE_TRY(node.RequireRank(move.input, 4));
  if (block < 1) return node.Fail(Reason::kBlockSize, 1, block);
  for (uint32_t space = kHeight; space <= kWidth; ++space) {
    const uint32_t shrinks = to_space ? uint32_t{kDepth} : space;
    const uint32_t grows = to_space ? space : uint32_t{kDepth};
    if (shape[shrinks] % block != 0) {
      const int32_t divisor = to_space ? SizeOf(int64_t{block} * block) : block;
      return node.FailOnAxis(Reason::kNotDivisible, move.input, shrinks, divisor,
                             move.input.shape[shrinks]);
    }
    shape[shrinks] /= block;
    shape[grows] *= block;
  }

  const Shape deep = to_space ? move.input.shape : Shape(shape);
  const auto lines = static_cast<uint32_t>(block), blocks = static_cast<uint32_t>(deep[kWidth]);
  const uint32_t piece = static_cast<uint32_t>(deep[kDepth]) / lines * move.element_bytes;
  const uint32_t inner = to_space ? blocks : lines, outer = to_space ? lines : blocks;
  StridedCopy copy(piece);
  copy.AddDense(inner, outer * piece);
  copy.AddDense(outer, piece);
  copy.AddDense(Product(deep, kBatch, kWidth), inner * outer * piece);
  return move.EmitCopy(copy);
}

// Derives the output's shape from constant block sizes and margins.
bool ShapeOfBatchedBlocks(Move& move, const Tensor& blocks, const Tensor& margins, bool to_batch) {
  Node& node = move.node;
  Dims& shape = move.shape;
  for (uint32_t i = 0; i < blocks.count; ++i) {
    const uint32_t axis = i + 1;
    const int32_t block = node.IntegerAt(blocks, i);
    if (block < 1) return node.Fail(Reason::kBlockSize, 1, block);
    int32_t margin = 0;
    MIDGE_TRY(ReadMargins(node, margins, i, margin));
    const uint32_t shrinks = to_batch ? axis : 0, grows = to_batch ? 0 : axis;
    if (to_batch) shape[axis] = SizeOf(int64_t{shape[axis]} + margin);
    if (shape[shrinks] % block != 0) {
      return node.FailOnAxis(Reason::kNotDivisible, move.input, shrinks, block, shape[shrinks]);
    }
    shape[shrinks] /= block;
    shape[grows] = SizeOf(int64_t{shape[grows]} * block);
    if (to_batch) continue;
    if (margin >= shape[axis]) {
      return node.FailOnAxis(Reason::kMarginTooWide, margins, axis, shape[axis] - 1, margin);
    }
    shape[axis] -= margin;
  }
  return true;
}

bool MoveBlocksOfBatch(Node& node, bool to_batch) {
  Move move(node, 0);
  const Tensor blocks = node.input(1), margins = node.input(2);
  MIDGE_TRY(node.RequireRank(move.input, 3, kMaxRank));
  const uint32_t last = move.rank() - 1;
  MIDGE_TRY(RequireIndices(node, blocks, last - 1) &&
            RequireIndices(node, margins, 2 * (last - 1)));
  MIDGE_TRY(node.RequireType(margins, blocks.type));
  if (blocks.constant() && margins.constant()) {
    MIDGE_TRY(ShapeOfBatchedBlocks(move, blocks, margins, to_batch));
  } else {
    MIDGE_TRY(move.TakeStoredShape());
    move.shape[last] = move.input.shape[last];
  }
  MIDGE_TRY(move.Produce());
  if (to_batch && move.output.count != move.input.count) {
    MIDGE_TRY(EmitFill(node, move.output, ZeroPattern(move.output)));
  }
  return move.EmitBox(MIDGE_KERNEL(portable::ShuffleBlocks),
                      to_batch ? Move::kOutputIsInner : Move::kOutputIsOuter, to_batch ? 1 : 0, 1);
}

}  // namespace

bool PrepareTranspose(Node& node) {
  Move move(node, 0);
  StridedCopy copy(move.element_bytes);
  {
    const Tensor order = node.input(1);
    MIDGE_TRY(RequireConstantIndices(node, order, move.rank()));
    uint32_t taken = 0;
    for (uint32_t axis = move.rank(); axis-- != 0;) {
      uint32_t source = 0;
      MIDGE_TRY(node.ResolveAxis(move.input, node.IntegerAt(order, axis), move.rank(), source));
      if ((taken >> source & 1) != 0) {
        return node.Fail(Reason::kRepeatedAxis, order, 0, static_cast<int32_t>(source));
      }
      taken |= 1U << source;
      move.shape[axis] = move.input.shape[source];
      copy.AddDense(move.input.dim(source), move.Stride(source));
    }
  }
  if (HasDspExtras(node) && ArrangeByteBlocks(copy)) {
    return move.Produce() &&
           EmitStridedCopy(node, MIDGE_KERNEL(dsp::TransposeBytes), copy, move.input, move.output);
  }
  return move.EmitCopy(copy);
}

bool PrepareReverseV2(Node& node) {
  Move move(node, 0);
  const Tensor axes = node.input(1);
  MIDGE_TRY(RequireIndices(node, axes, axes.count < move.rank() ? axes.count : move.rank()));
  for (uint32_t i = 0; axes.constant() && i < axes.count; ++i) {
    uint32_t axis = 0;
    MIDGE_TRY(node.ResolveAxis(move.input, node.IntegerAt(axes, i), move.rank(), axis));
  }
  return move.Produce() &&
         move.EmitBox(MIDGE_KERNEL(portable::Reverse), Move::kOutputIsInner, axes.count, 1);
}

bool PrepareDepthToSpace(Node& node) { return MoveBlocksOfDepth(node, true); }
bool PrepareSpaceToDepth(Node& node) { return MoveBlocksOfDepth(node, false); }
bool PrepareSpaceToBatchNd(Node& node) { return MoveBlocksOfBatch(node, true); }
bool PrepareBatchToSpaceNd(Node& node) { return MoveBlocksOfBatch(node, false); }

}  // namespace midge
