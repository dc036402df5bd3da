// CONCATENATION, PACK, SPLIT, SPLIT_V and UNPACK.
#include "kernels/portable/parts.h"

#include "kernels/portable/indices.h"
#include "ops/layout/move.h"
#include "ops/quantization.h"

namespace midge {
namespace {

using portable::PartsParams;
using portable::VaryingJoinParams;

static_assert(sizeof(VaryingHeader) == portable::kVaryingHeaderBytes);

// Gathers the parts of a whole into as few steps as possible.
class PartSteps {
 public:
  enum Direction : uint8_t { kJoin, kSplit };

  PartSteps(Node& node, Ref whole, Shape shape, uint32_t axis, uint32_t element_bytes,
            Direction direction)
      : node_(node) {
    params_.rows = Product(shape, 0, axis);
    params_.row_bytes = Product(shape, axis, shape.size()) * element_bytes;
    params_.offset = 0;
    params_.count = 0;
    params_.splits = direction;
    operands_[0] = whole;
  }

  bool Add(const Tensor& part) {
    if (part.count == 0) return true;
    operands_[params_.count + 1] = part;
    params_.widths[params_.count++] = part.bytes() / params_.rows;
    return params_.count < PartsParams::kMaxParts || Flush();
  }

  bool Flush() {
    if (params_.count == 0) return true;
    const auto bytes = sizeof params_ - (PartsParams::kMaxParts - params_.count) * sizeof(uint32_t);
    MIDGE_TRY(
        node_.EmitStep(MIDGE_KERNEL(portable::CopyParts), &params_, operands_,
                       {static_cast<uint16_t>(bytes), static_cast<uint16_t>(params_.count + 1)}));
    while (params_.count != 0) params_.offset += params_.widths[--params_.count];
    return true;
  }

 private:
  Node& node_;
  PartsParams params_;
  Ref operands_[PartsParams::kMaxParts + 1];
};

bool RequireOptionIs(Node& node, uint32_t field, uint32_t count) {
  const auto stated = node.Option<int32_t>(field);
  return !node.has_options() || stated == static_cast<int32_t>(count) ||
         node.Fail(Reason::kPartCount, static_cast<int32_t>(count), stated);
}

MIDGE_NOINLINE bool EmitJoin(Move& join, uint32_t axis) {
  Node& node = join.node;
  MIDGE_TRY(join.Produce());
  PartSteps steps(node, join.output, join.shape, axis, join.element_bytes, PartSteps::kJoin);
  for (uint32_t i = 0; i < node.input_count(); ++i) MIDGE_TRY(steps.Add(node.input(i)));
  // The first part moves first, so only its own last row must not overtake it.
  if (join.input.count != 0) {
    const uint32_t others = join.output.bytes() - join.input.bytes();
    node.AllowOverlap(join.output, join.input, others - others / Product(join.shape, 0, axis));
  }
  return steps.Flush();
}

MIDGE_NOINLINE bool EmitVaryingJoin(Move& join, uint32_t axis, const Tensor& varying) {
  Node& node = join.node;
  const uint32_t count = node.input_count();
  // Where the model leaves the result open, only a loop's update of one entry settles it: what lies
  // before the entry, the entry, and what lies after it make up the tensor that they came from.
  const bool open = node.HasOpenShape(join.output);
  const bool updates = count == 3 && join.input.varying() && node.input(2).varying();
  if (count > PartsParams::kMaxParts || (open && !updates)) {
    return node.Fail(Reason::kVaryingShape, varying);
  }
  join.shape[axis] = join.input.shape[axis];
  MIDGE_TRY((open || join.TakeStoredShape()) && join.Produce());
  if (join.output.count == 0) return node.Fail(Reason::kEmptyTensor, join.output);

  VaryingJoinParams params = {};
  params.rank = join.rank();
  params.axis = axis;
  params.axis_stride = Product(join.shape, axis + 1, join.rank()) * join.element_bytes;
  for (uint32_t i = 0; i < join.rank(); ++i) params.sizes[i] = join.shape[i];
  params.parts.rows = Product(join.shape, 0, axis);
  params.parts.row_bytes = join.output.bytes() / params.parts.rows;
  params.parts.count = static_cast<uint16_t>(count);
  Ref operands[PartsParams::kMaxParts + 1];
  operands[0] = join.output;
  for (uint32_t i = 0; i < count; ++i) {
    const Tensor part = node.input(i);
    operands[i + 1] = part;
    params.parts.widths[i] = VaryingJoinParams::kVaryingWidth;
    if (part.varying()) continue;
    join.shape[axis] = part.shape[axis];
    MIDGE_TRY(node.RequireShape(part, join.shape));
    params.parts.widths[i] = part.dim(axis) * params.axis_stride;
  }
  const auto bytes = sizeof params - (PartsParams::kMaxParts - count) * sizeof(uint32_t);
  return node.EmitStep(MIDGE_KERNEL(portable::JoinVarying), &params, operands,
                       {static_cast<uint16_t>(bytes), static_cast<uint16_t>(count + 1)});
}

bool SameQuantization(const Tensor& a, const Tensor& b) {
  return a.scale == b.scale && a.zero_point == b.zero_point;
}

// Checks the parts, and sums their sizes along the axis. `varying` gets a varying part's position.
MIDGE_NOINLINE bool MeasureParts(Move& join, uint32_t axis, uint32_t& varying) {
  Node& node = join.node;
  int64_t total = 0;
  for (uint32_t i = 0; i < node.input_count(); ++i) {
    const Tensor part = node.input(i);

    MIDGE_TRY(node.RequireType(part, join.input.type) && node.RequireRank(part, join.rank()));
    if (part.type == Type::kInt8 && !SameQuantization(part, join.output)) {
      return node.Fail(Reason::kQuantizationDiffers, part);
    }
    if (part.varying()) varying = i;
    join.shape[axis] = part.shape[axis];
    MIDGE_TRY(varying <= i || node.RequireShape(part, join.shape));
    total += part.shape[axis];
  }
  join.shape[axis] = SizeOf(total);
  return true;
}

bool Concatenate(Move& join, uint32_t& axis) {
  enum : uint8_t { kAxis, kActivation };
  Node& node = join.node;
  if (const auto activation = node.Option<int8_t>(kActivation); activation != 0) {
    return node.Fail(Reason::kJoinActivation, 0, activation);
  }
  MIDGE_TRY(node.ResolveAxis(join.input, node.Option<int32_t>(kAxis), join.rank(), axis));
  uint32_t varying = UINT32_MAX;
  MIDGE_TRY(MeasureParts(join, axis, varying));
  if (varying == UINT32_MAX) return EmitJoin(join, axis);
  return EmitVaryingJoin(join, axis, node.input(varying));
}

// Rounds as TensorFlow Lite's uint8 kernel does.
void FillRescaleTable(uint8_t* table, const Tensor& from, const Tensor& to) {
  const float scale = from.scale * (1 / to.scale);
  const float bias = Unfused(static_cast<float>(-from.zero_point) * scale);
  for (int32_t value = 0; value < 256; ++value) {
    const int32_t rounded = RoundToInt32(Unfused(static_cast<float>(value) * scale) + bias);
    table[value] = static_cast<uint8_t>(
        Clamp<int32_t>(rounded, -to.zero_point, 255 - to.zero_point) + to.zero_point);
  }
}

bool ProducePart(Move& split, uint32_t index, PartSteps& steps) {
  split.output = split.node.output(index);
  return split.Produce() && steps.Add(split.output);
}

// Every output has `split.shape`.
bool EmitEqualParts(Move& split, uint32_t axis) {
  PartSteps steps(split.node, split.input, split.input.shape, axis, split.element_bytes,
                  PartSteps::kSplit);
  for (uint32_t i = 0; i < split.node.output_count(); ++i) MIDGE_TRY(ProducePart(split, i, steps));
  return steps.Flush();
}

bool ReadSplitAxis(Move& split, uint32_t axis_input, uint32_t& axis) {
  enum : uint8_t { kCount };
  Node& node = split.node;
  const Tensor tensor = node.input(axis_input);
  return RequireOptionIs(node, kCount, node.output_count()) &&
         RequireConstantIndices(node, tensor, 1) &&
         node.ResolveAxis(split.input, node.IntegerAt(tensor, 0), split.rank(), axis);
}

// What a size of -1 stands for: whatever the others leave.
int32_t RemainingSize(const Node& node, const Tensor& sizes, int32_t whole) {
  for (uint32_t i = 0; i < sizes.count && whole >= 0; ++i) {
    whole -= Max<int32_t>(node.IntegerAt(sizes, i), 0);
  }
  return whole;
}

}  // namespace

bool PrepareConcatenation(Node& node) {
  Move join(node, 0);
  uint32_t axis = 0;
  return Concatenate(join, axis);
}

bool PrepareConcatenationUint8(Node& node) {
  Move join(node, 0);
  uint32_t axis = 0;
  MIDGE_TRY(Concatenate(join, axis));
  if (join.output.count == 0) return true;
  const uint32_t rows = Product(join.shape, 0, axis);
  portable::RemapColumnsParams params = {rows, join.output.count / rows, 0, 0};
  bool follows_varying = false;
  for (uint32_t i = 0; i < node.input_count(); ++i, params.offset += params.width) {
    const Tensor part = node.input(i);
    params.width = part.count / rows;
    follows_varying |= part.varying();
    if (SameQuantization(part, join.output)) continue;
    if (follows_varying) return node.Fail(Reason::kQuantizationDiffers, part);
    MIDGE_TRY(node.RequireQuantized(part) && node.RequireQuantized(join.output));
    Ref table_ref{};
    if (auto* table = node.NewTable<uint8_t>(256, table_ref)) {
      FillRescaleTable(table, part, join.output);
    }
    MIDGE_TRY(node.Emit(MIDGE_KERNEL(portable::RemapColumns), params, join.output, table_ref));
  }
  return true;
}

bool PreparePack(Node& node) {
  enum : uint8_t { kCount, kAxis };
  Move join(node, 0);
  uint32_t axis = 0;
  MIDGE_TRY(RequireOptionIs(node, kCount, node.input_count()));
  MIDGE_TRY(node.RequireRank(join.input, 0, kMaxRank - 1));
  MIDGE_TRY(node.ResolveAxis(join.output, node.Option<int32_t>(kAxis), join.rank() + 1, axis));
  for (uint32_t i = 1; i < node.input_count(); ++i) {
    const Tensor part = node.input(i);

    MIDGE_TRY(node.RequireType(part, join.input.type) && node.RequireShape(part, join.input.shape));
  }
  join.shape.rank = 0;
  for (uint32_t i = 0; i <= join.rank(); ++i) {
    join.shape.Append(i == axis ? static_cast<int32_t>(node.input_count())
                                : join.input.shape[i > axis ? i - 1 : i]);
  }
  return EmitJoin(join, axis);
}

bool PrepareUnpack(Node& node) {
  enum : uint8_t { kCount, kAxis };
  Move split(node, 0);
  uint32_t axis = 0;
  MIDGE_TRY(RequireOptionIs(node, kCount, node.output_count()));
  MIDGE_TRY(node.ResolveAxis(split.input, node.Option<int32_t>(kAxis), split.rank(), axis));
  MIDGE_TRY(node.RequireSize(split.input, axis, node.output_count()));
  --split.shape.rank;
  for (uint32_t i = axis; i < split.shape.rank; ++i) split.shape[i] = split.input.shape[i + 1];
  return EmitEqualParts(split, axis);
}

bool PrepareSplit(Node& node) {
  Move split(node, 1);
  uint32_t axis = 0;
  MIDGE_TRY(ReadSplitAxis(split, 0, axis));
  const auto count = static_cast<int32_t>(node.output_count());
  if (split.shape[axis] % count != 0) {
    return node.FailOnAxis(Reason::kNotDivisible, split.input, axis, count, split.shape[axis]);
  }
  split.shape[axis] /= count;
  return EmitEqualParts(split, axis);
}

bool PrepareSplitV(Node& node) {
  Move split(node, 0);
  const Tensor sizes = node.input(1);
  uint32_t axis = 0;
  MIDGE_TRY(ReadSplitAxis(split, 2, axis) && RequireIndices(node, sizes, node.output_count()));
  const int32_t whole = split.shape[axis];
  int32_t remaining = sizes.constant() ? RemainingSize(node, sizes, whole) : 0;
  int32_t total = 0;
  PartSteps steps(node, split.input, split.input.shape, axis, split.element_bytes,
                  PartSteps::kSplit);
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    int32_t size = 0;
    if (sizes.constant()) {
      size = node.IntegerAt(sizes, i);
      if (size == -1) {
        size = Max<int32_t>(remaining, 0);
        remaining = 0;
      }
    } else {
      const Shape stored = node.output(i).shape;
      if (axis < stored.size()) size = stored[axis];
      MIDGE_TRY(node.Emit(MIDGE_KERNEL(portable::ExpectSize),
                          portable::ExpectSizeParams{sizes.element_bytes(), i, size}, sizes));
    }
    if (size < 0) return node.FailOnAxis(Reason::kValueTooSmall, sizes, axis, -1, size);
    total = SizeOf(int64_t{total} + size);
    if (total > whole) break;
    split.shape[axis] = size;
    MIDGE_TRY(ProducePart(split, i, steps));
  }
  if (total != whole) return node.FailOnAxis(Reason::kSplitTotal, split.input, axis, whole, total);
  return steps.Flush();
}

}  // namespace midge
