// SLICE, STRIDED_SLICE and DYNAMIC_UPDATE_SLICE.
#include "kernels/fixed_point.h"
#include "kernels/portable/box.h"
#include "kernels/portable/copy.h"
#include "ops/layout/move.h"

namespace midge {
namespace {

// The elements that a slice takes along one axis of its input.
struct Span {
  int32_t begin;
  int32_t count;
  int32_t step;
};

bool EmitSpans(Move& slice, const Span* spans) {
  portable::StridedCopy copy(slice.element_bytes);
  for (uint32_t axis = slice.rank(); axis-- != 0;) {
    const Span& span = spans[axis];
    const uint32_t stride = slice.Stride(axis);
    if (span.count != 0) copy.from_offset += static_cast<uint32_t>(span.begin) * stride;
    copy.AddDense(static_cast<uint32_t>(span.count), static_cast<uint32_t>(span.step) * stride);
  }
  return slice.EmitCopy(copy);
}

// One entry of a strided slice's begin, end and strides.
struct SliceEntry {
  int32_t begin;
  int32_t end;
  int32_t step;
  bool from_start;
  bool to_end;
  bool shrinks;
  bool end_is_offset;
};

// As in Python: counts from the end if negative, and stops just outside the axis.
int32_t ClampedIndex(int32_t index, int32_t size, int32_t lowest) {
  return Clamp(index < 0 ? index + size : index, lowest, size + lowest);
}

Span SpanOf(const SliceEntry& entry, int32_t size) {
  const bool forwards = entry.step > 0;
  const int32_t lowest = forwards ? 0 : -1;
  int32_t begin = ClampedIndex(entry.begin, size, lowest);
  if (entry.from_start) begin = forwards ? 0 : size - 1;
  if (entry.shrinks) return {begin, 1, 1};
  int32_t end = entry.end;
  if (entry.end_is_offset) end = Clamp(end, -2 * size - 1, size + 1) + begin;
  end = ClampedIndex(end, size, lowest);
  if (entry.to_end) end = forwards ? size : -1;
  const int32_t length = end - begin;
  if (length == 0 || (length > 0) != forwards) return {0, 0, 1};
  return {begin, (forwards ? length - 1 : length + 1) / entry.step + 1, entry.step};
}

bool AppendAxis(Move& slice, int32_t size) {
  if (slice.shape.rank == kMaxRank)
    return slice.node.Fail(Reason::kResultRank, kMaxRank, kMaxRank + 1);
  slice.shape.Append(size);
  return true;
}

}  // namespace

bool PrepareSlice(Node& node) {
  Move slice(node, 0);
  const Tensor begins = node.input(1), sizes = node.input(2);
  MIDGE_TRY(RequireIndices(node, begins, slice.rank()) &&
            RequireIndices(node, sizes, slice.rank()));
  MIDGE_TRY(node.RequireType(sizes, begins.type));

  // What data will decide is taken at its largest.
  Span spans[kMaxRank];
  bool settled = sizes.constant();
  for (uint32_t axis = 0; axis < slice.rank(); ++axis) {
    const int32_t whole = slice.shape[axis];
    const int32_t begin = begins.constant() ? node.IntegerAt(begins, axis) : 0;
    int32_t size = sizes.constant() ? node.IntegerAt(sizes, axis) : -1;
    if (begin < 0 || begin > whole) {
      return node.FailOnAxis(Reason::kSliceBegin, slice.input, axis, whole, begin);
    }
    if (size == -1) {
      size = whole - begin;
      settled &= begins.constant();
    }
    if (size < 0 || size > whole - begin) {
      return node.FailOnAxis(Reason::kSliceSize, slice.input, axis, whole - begin, size);
    }
    spans[axis] = {begin, size, 1};
    slice.shape[axis] = size;
  }
  if (settled && begins.constant()) return EmitSpans(slice, spans);

  const bool varying = !settled && node.HasOpenShape(slice.output);
  if (varying) {
    MIDGE_TRY(node.RequireType(slice.output, slice.input.type));
    MIDGE_TRY(node.ProduceVarying(slice.output, slice.shape));
  } else {
    MIDGE_TRY((settled || slice.TakeStoredShape()) && slice.Produce());
  }
  return slice.EmitBox(MIDGE_KERNEL(portable::Slice), Move::kOutputIsInner, varying ? 1 : 0, 1);
}

bool PrepareStridedSlice(Node& node) {
  enum : uint8_t { kBeginMask, kEndMask, kEllipsisMask, kNewAxisMask, kShrinkMask, kEndIsOffset };
  Move slice(node, 0);
  const Tensor lists[] = {node.input(1), node.input(2), node.input(3)};
  const uint32_t entries = lists[0].count;
  for (const Tensor& list : lists) MIDGE_TRY(RequireConstantIndices(node, list, entries));
  const auto masked = [&node](uint32_t mask, uint32_t entry) {
    return entry < 32 && (node.Option<uint32_t>(mask) >> entry & 1) != 0;
  };

  // An ellipsis stands for the axes that no entry names; without one, they come last.
  uint32_t unnamed = slice.rank();
  for (uint32_t i = 0; i < entries; ++i) {
    if (masked(kEllipsisMask, i) || masked(kNewAxisMask, i)) continue;
    if (unnamed-- == 0)
      return node.Fail(Reason::kSliceEntries, slice.input, 0, static_cast<int32_t>(entries));
  }

  Span spans[kMaxRank];
  uint32_t axis = 0;
  slice.shape.rank = 0;
  for (uint32_t i = 0; i <= entries; ++i) {
    if (i == entries || masked(kEllipsisMask, i)) {
      for (; unnamed != 0; --unnamed, ++axis) {
        spans[axis] = {0, slice.input.shape[axis], 1};
        MIDGE_TRY(AppendAxis(slice, spans[axis].count));
      }
      continue;
    }
    if (masked(kNewAxisMask, i)) {
      MIDGE_TRY(AppendAxis(slice, 1));
      continue;
    }
    const SliceEntry entry = {node.IntegerAt(lists[0], i), node.IntegerAt(lists[1], i),
                              node.IntegerAt(lists[2], i), masked(kBeginMask, i),
                              masked(kEndMask, i),         masked(kShrinkMask, i),
                              node.Flag(kEndIsOffset)};
    const int32_t whole = slice.input.shape[axis];
    if (entry.step == 0) return node.FailOnAxis(Reason::kZeroStep, lists[2], axis, 0, 0);
    const Span span = spans[axis] = SpanOf(entry, whole);
    if (!entry.shrinks) {
      MIDGE_TRY(AppendAxis(slice, span.count));
    } else if (span.begin < 0 || span.begin >= whole) {
      return node.FailOnAxis(Reason::kSliceBegin, slice.input, axis, whole, entry.begin);
    }
    ++axis;
  }
  return EmitSpans(slice, spans);
}

bool PrepareDynamicUpdateSlice(Node& node) {
  Move update(node, 1);
  const Tensor base = node.input(0);
  MIDGE_TRY(node.RequireType(update.input, base.type) &&
            node.RequireRank(update.input, base.rank()));
  MIDGE_TRY(RequireIndices(node, node.input(2), base.rank()));
  for (uint32_t axis = 0; axis < base.rank(); ++axis) {
    if (update.shape[axis] > base.shape[axis]) {
      return node.FailOnAxis(Reason::kSliceSize, base, axis, base.shape[axis], update.shape[axis]);
    }
    update.shape[axis] = base.shape[axis];
  }
  MIDGE_TRY(update.Produce());
  node.AllowOverlap(update.output, base, 0);
  return node.Emit(MIDGE_KERNEL(portable::Copy), portable::CopyParams{base.bytes()}, base,
                   update.output) &&
         update.EmitBox(MIDGE_KERNEL(portable::UpdateSlice), Move::kOutputIsOuter, 0, 2);
}

}  // namespace midge
