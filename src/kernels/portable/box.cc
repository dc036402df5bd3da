#include "kernels/portable/box.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/indices.h"
#include "kernels/portable/parts.h"
#include "kernels/portable/strided_copy.h"

namespace midge::portable {
namespace {

// Plans a copy from a box in a dense array to an array of its own, an axis at a time from the last.
struct BoxCopy : StridedCopy {
  explicit BoxCopy(uint32_t element_bytes) : StridedCopy(element_bytes), stride(element_bytes) {}

  void AddSpan(int32_t begin, int32_t size, int32_t outer_size) {
    from_offset += static_cast<uint32_t>(begin) * stride;
    AddDense(static_cast<uint32_t>(size), stride);
    stride *= static_cast<uint32_t>(outer_size);
  }

  uint32_t stride;
};

MIDGE_NOINLINE uint8_t* Bytes(const Call& call, uint32_t operand) {
  return call.operand<uint8_t>(operand);
}

MIDGE_NOINLINE int32_t IndexAt(const Call& call, uint32_t tensor, uint32_t position) {
  return Indices{call.operand<const int32_t>(2 + tensor),
                 call.params<BoxParams>().index_bytes}[position];
}

uint32_t Unsigned(int32_t value) { return static_cast<uint32_t>(value); }

// How many of begin, begin + step, ... lie below `end`.
uint32_t StepsBefore(uint32_t end, uint32_t begin, uint32_t step) {
  return end > begin ? (end - begin + step - 1) / step : 0;
}

}  // namespace

Outcome Slice(Call& call) {
  const auto& params = call.params<BoxParams>();
  const bool varying = params.mode != 0;
  BoxCopy copy(params.element_bytes);
  for (uint32_t axis = params.rank; axis-- != 0;) {
    const int32_t outer = params.outer[axis], begin = IndexAt(call, 0, axis);
    int32_t size = IndexAt(call, 1, axis);
    if (begin < 0 || begin > outer) return call.Fail(Outcome::kIndexOutOfRange, outer, begin);
    if (size == -1) size = outer - begin;
    if (size < 0) return call.Fail(Outcome::kOutOfDomain, -1, size);
    if (size > outer - begin) {
      return call.Fail(Outcome::kIndexOutOfRange, outer,
                       begin + Min<int32_t>(size - 1, INT32_MAX - begin));
    }
    if (varying) {
      call.operand<int32_t>(1)[axis] = size;
    } else if (size != params.inner[axis]) {
      return call.Fail(Outcome::kSizeMismatch, params.inner[axis], size);
    }
    copy.AddSpan(begin, size, outer);
  }
  if (varying) copy.to_offset = kVaryingHeaderBytes;
  RunCopy(Bytes(call, 1), Bytes(call, 0), copy);
  return Outcome::kDone;
}

Outcome UpdateSlice(Call& call) {
  const auto& params = call.params<BoxParams>();
  BoxCopy copy(params.element_bytes);
  for (uint32_t axis = params.rank; axis-- != 0;) {
    const int32_t outer = params.outer[axis], inner = params.inner[axis];
    copy.AddSpan(Clamp<int32_t>(IndexAt(call, 0, axis), 0, outer - inner), inner, outer);
  }
  copy.Invert();
  RunCopy(Bytes(call, 0), Bytes(call, 1), copy);
  return Outcome::kDone;
}

Outcome MirrorPad(Call& call) {
  const auto& params = call.params<BoxParams>();
  const uint32_t skip = params.mode;
  uint8_t* output = Bytes(call, 0);
  uint32_t output_bytes = 0;
  {
    BoxCopy copy(params.element_bytes);
    for (uint32_t axis = params.rank; axis-- != 0;) {
      const int32_t outer = params.outer[axis], inner = params.inner[axis];
      const int32_t before = IndexAt(call, 0, 2 * axis), after = IndexAt(call, 0, 2 * axis + 1);
      const int32_t reach = inner - params.mode;
      if (Min(before, after) < 0) return call.Fail(Outcome::kOutOfDomain, 0, Min(before, after));
      if (Max(before, after) > reach) {
        return call.Fail(Outcome::kIndexOutOfRange, reach, Max(before, after) - 1);
      }
      if (before + inner + after != outer) {
        return call.Fail(Outcome::kSizeMismatch, outer, before + inner + after);
      }
      copy.AddSpan(before, inner, outer);
    }
    copy.Invert();
    RunCopy(output, Bytes(call, 1), copy);
    output_bytes = copy.stride;
  }

  // Each axis is mirrored across the whole output; an outer axis then overwrites what had no value.
  uint32_t stride = params.element_bytes;
  for (uint32_t axis = params.rank; axis-- != 0;) {
    const uint32_t span = stride * Unsigned(params.outer[axis]);
    const uint32_t first = Unsigned(IndexAt(call, 0, 2 * axis));
    for (uint32_t side = 0; side < 2; ++side) {
      const uint32_t edge = side == 0 ? first : first + Unsigned(params.inner[axis]) - 1;
      const uint32_t outwards = side == 0 ? 0 - stride : stride;
      StridedCopy copy(stride);
      copy.from_offset = edge * stride - skip * outwards;
      copy.to_offset = edge * stride + outwards;
      copy.Add(Unsigned(IndexAt(call, 0, 2 * axis + side)), 0 - outwards, outwards);
      copy.Add(output_bytes / span, span, span);
      copy.PreferManyRows();
      RunCopy(output, output, copy);
    }
    stride = span;
  }
  return Outcome::kDone;
}

Outcome Reverse(Call& call) {
  const auto& params = call.params<BoxParams>();
  const int32_t rank = params.rank;
  uint32_t reversed = 0;
  for (uint32_t i = 0; i < params.mode; ++i) {
    const int32_t axis = IndexAt(call, 0, i);
    if (axis < -rank || axis >= rank) return call.Fail(Outcome::kIndexOutOfRange, rank, axis);
    reversed |= 1U << (axis < 0 ? axis + rank : axis);
  }
  StridedCopy copy(params.element_bytes);
  uint32_t stride = params.element_bytes;
  for (uint32_t axis = params.rank; axis-- != 0;) {
    const uint32_t size = Unsigned(params.outer[axis]);
    const bool backwards = (reversed >> axis & 1) != 0;
    if (backwards) copy.from_offset += (size - 1) * stride;
    copy.AddDense(size, backwards ? 0 - stride : stride);
    stride *= size;
  }
  copy.PreferManyRows();
  RunCopy(Bytes(call, 1), Bytes(call, 0), copy);
  return Outcome::kDone;
}

Outcome ShuffleBlocks(Call& call) {
  const auto& params = call.params<BoxParams>();
  const uint32_t last = params.rank - 1U;
  const uint32_t batches = Unsigned(params.outer[0]);
  int64_t inner_batches = batches;
  for (uint32_t axis = 1; axis < last; ++axis) {
    const int32_t block = IndexAt(call, 0, axis - 1);
    const int32_t before = IndexAt(call, 1, 2 * axis - 2), after = IndexAt(call, 1, 2 * axis - 1);
    if (block < 1) return call.Fail(Outcome::kOutOfDomain, 1, block);
    if (Min(before, after) < 0) return call.Fail(Outcome::kOutOfDomain, 0, Min(before, after));
    const int64_t size = int64_t{block} * params.inner[axis] - before - after;
    if (size != params.outer[axis]) {
      return call.Fail(Outcome::kSizeMismatch, params.outer[axis],
                       static_cast<int32_t>(Clamp<int64_t>(size, INT32_MIN, INT32_MAX)));
    }
    inner_batches = Min<int64_t>(inner_batches * block, INT32_MAX);
  }
  if (inner_batches != params.inner[0]) {
    return call.Fail(Outcome::kSizeMismatch, params.inner[0], static_cast<int32_t>(inner_batches));
  }

  for (uint32_t batch = 0; batch < Unsigned(params.inner[0]); batch += batches) {
    uint32_t place = batch / batches;
    uint32_t outer_stride = Unsigned(params.outer[last]) * params.element_bytes;
    uint32_t inner_stride = outer_stride;
    StridedCopy copy(outer_stride);
    for (uint32_t axis = last - 1; axis != 0; --axis) {
      const uint32_t block = Unsigned(IndexAt(call, 0, axis - 1)), phase = place % block;
      const uint32_t before = Unsigned(IndexAt(call, 1, 2 * axis - 2));
      const uint32_t outer = Unsigned(params.outer[axis]);
      const uint32_t first = StepsBefore(before, phase, block);
      copy.from_offset += (first * block + phase - before) * outer_stride;
      copy.to_offset += first * inner_stride;
      copy.Add(StepsBefore(before + outer, phase, block) - first, block * outer_stride,
               inner_stride);
      place /= block;
      outer_stride *= outer;
      inner_stride *= Unsigned(params.inner[axis]);
    }
    copy.to_offset += batch * inner_stride;
    copy.Add(batches, outer_stride, inner_stride);
    if (params.mode == 0) copy.Invert();
    RunCopy(Bytes(call, params.mode), Bytes(call, 1U - params.mode), copy);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
