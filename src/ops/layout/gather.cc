// GATHER, GATHER_ND and EMBEDDING_LOOKUP.
#include "kernels/portable/gather.h"

#include "ops/layout/move.h"

namespace midge {
namespace {

// How a node's indices select from its table.
struct Lookup {
  uint32_t batch_axes;  // Leading axes that the table and the indices share.
  uint32_t axis;        // The first that is indexed.
  uint32_t depth;       // How many axes one look-up indexes.
  uint32_t index_axes;  // Those of the indices that do not count the depth.
};

// The table's shape, with the axes of the look-ups in place of those that they index.
bool ShapeOfGathered(Move& gather, const Tensor& indices, const Lookup& lookup) {
  Node& node = gather.node;
  MIDGE_TRY(RequireIndices(node, indices, indices.count));
  const uint32_t rank = gather.rank() - lookup.depth + lookup.index_axes - lookup.batch_axes;
  if (rank > kMaxRank) return node.Fail(Reason::kResultRank, kMaxRank, static_cast<int32_t>(rank));
  gather.shape.rank = lookup.axis;
  for (uint32_t axis = 0; axis < lookup.index_axes; ++axis) {
    if (axis < lookup.batch_axes) {
      MIDGE_TRY(node.RequireSize(indices, axis, gather.input.dim(axis)));
    } else {
      gather.shape.Append(indices.shape[axis]);
    }
  }
  for (uint32_t axis = lookup.axis + lookup.depth; axis < gather.rank(); ++axis) {
    gather.shape.Append(gather.input.shape[axis]);
  }

  for (uint32_t i = 0; indices.constant() && i < indices.count; ++i) {
    const uint32_t axis = lookup.axis + i % lookup.depth;
    const int32_t index = node.IntegerAt(indices, i), size = gather.input.shape[axis];
    if (index < 0 || index >= size) {
      return node.FailOnAxis(Reason::kConstantIndex, indices, axis, size, index);
    }
  }
  return true;
}

bool EmitGather(Move& gather, const Tensor& indices, const Lookup& lookup) {
  MIDGE_TRY(ShapeOfGathered(gather, indices, lookup) && gather.Produce());
  if (gather.output.count == 0) return true;
  const Shape table = gather.input.shape;
  portable::GatherParams params;
  params.batches = Product(table, 0, lookup.batch_axes);
  params.rows = Product(table, lookup.batch_axes, lookup.axis);
  params.lookups = Product(indices.shape, lookup.batch_axes, lookup.index_axes);
  params.slice_bytes = gather.Stride(lookup.axis + lookup.depth - 1);
  params.index_bytes = static_cast<uint16_t>(indices.element_bytes());
  params.depth = static_cast<uint16_t>(lookup.depth);
  for (uint32_t i = 0; i < lookup.depth; ++i) params.sizes[i] = table[lookup.axis + i];
  static_assert(sizeof params.sizes == kMaxRank * sizeof(int32_t));
  const auto bytes = sizeof params - (kMaxRank - lookup.depth) * sizeof(int32_t);
  const Ref operands[] = {gather.input, indices, gather.output};
  return gather.node.EmitStep(MIDGE_KERNEL(portable::Gather), &params, operands,
                              {static_cast<uint16_t>(bytes), 3});
}

constexpr Lookup kRowLookup = {0, 0, 1, 1};

bool RequireEmbeddingRanks(Move& gather, const Tensor& indices) {
  return gather.node.RequireRank(gather.input, 2, kMaxRank) && gather.node.RequireRank(indices, 1);
}

}  // namespace

bool PrepareGather(Node& node) {
  enum : uint8_t { kAxis, kBatchAxes };
  Move gather(node, 0);
  const Tensor indices = node.input(1);
  Lookup lookup = {0, 0, 1, indices.rank()};
  MIDGE_TRY(
      node.ResolveAxis(gather.input, node.Option<int32_t>(kAxis), gather.rank(), lookup.axis));
  const auto batch_axes = node.Option<int32_t>(kBatchAxes);
  lookup.batch_axes = static_cast<uint32_t>(batch_axes) + (batch_axes < 0 ? indices.rank() : 0);
  const uint32_t most = lookup.axis < indices.rank() ? lookup.axis : indices.rank();
  if (lookup.batch_axes > most) {
    return node.Fail(Reason::kBatchAxes, static_cast<int32_t>(most), batch_axes);
  }
  return EmitGather(gather, indices, lookup);
}

bool PrepareGatherNd(Node& node) {
  Move gather(node, 0);
  const Tensor indices = node.input(1);
  MIDGE_TRY(node.RequireRank(indices, 1, kMaxRank));
  const uint32_t depth = indices.last_dim();
  if (depth > gather.rank()) {
    return node.Fail(Reason::kRankTooLow, gather.input, static_cast<int32_t>(depth),
                     static_cast<int32_t>(gather.rank()));
  }
  return EmitGather(gather, indices, {0, 0, depth, indices.rank() - 1});
}

bool PrepareEmbeddingLookup(Node& node) {
  Move gather(node, 1);
  const Tensor indices = node.input(0);
  return RequireEmbeddingRanks(gather, indices) && EmitGather(gather, indices, kRowLookup);
}

bool PrepareEmbeddingLookupHybrid(Node& node) {
  Move gather(node, 1);
  const Tensor& table = gather.input;
  const Tensor indices = node.input(0);
  Vector<float> scales;
  MIDGE_TRY(RequireEmbeddingRanks(gather, indices) && ShapeOfGathered(gather, indices, kRowLookup));
  MIDGE_TRY(node.ChannelScales(table, 0, scales) && node.Produce(gather.output, gather.shape));
  if (table.zero_point != 0) return node.Fail(Reason::kNotSymmetric, table, 0, table.zero_point);
  const portable::GatherScaledParams params = {indices.count, gather.Stride(0), table.shape[0],
                                               static_cast<uint16_t>(indices.element_bytes()),
                                               static_cast<uint16_t>(scales.size() > 1 ? 1 : 0)};
  const Bytes stored = {reinterpret_cast<const uint8_t*>(scales.begin()), scales.size() * 4};
  return node.Emit(MIDGE_KERNEL(portable::GatherScaled), params, table, indices, gather.output,
                   node.RefOf(stored));
}

}  // namespace midge
