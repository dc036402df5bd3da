// RANGE.
#include "kernels/portable/range.h"

#include "ops/layout/move.h"

namespace midge {
namespace {

enum : uint8_t { kStart, kLimit, kStep, kInputCount };

bool RequireScalars(Move& range) {
  Node& node = range.node;
  for (uint32_t i = 0; i < kInputCount; ++i) {
    const Tensor scalar = node.input(i);
    MIDGE_TRY(node.RequireType(scalar, range.input.type) && node.RequireCount(scalar, 1) &&
              node.RequireConstant(scalar));
  }
  return true;
}

bool ProduceSequence(Move& range, uint32_t count) {
  range.shape.rank = 1;
  range.shape[0] = SizeOf(count);
  return range.Produce();
}

}  // namespace

bool PrepareRangeInteger(Node& node) {
  Move range(node, kStart);
  MIDGE_TRY(RequireScalars(range));
  int32_t values[kInputCount];
  for (uint32_t i = 0; i < kInputCount; ++i) {
    const Tensor scalar = node.input(i);
    values[i] = node.IntegerAt(scalar, 0);
    if (scalar.type == Type::kInt64 && (values[i] == INT32_MAX || values[i] == INT32_MIN)) {
      return node.Fail(Reason::kRangeTooWide, scalar);
    }
  }
  const int32_t start = values[kStart], limit = values[kLimit], step = values[kStep];
  if (step == 0 || (step > 0 ? limit < start : limit > start)) return node.Fail(Reason::kRangeStep);
  const auto upwards = [step](uint32_t value) { return step > 0 ? value : 0 - value; };
  const uint32_t length = upwards(static_cast<uint32_t>(limit) - static_cast<uint32_t>(start));
  const uint32_t count = length == 0 ? 0 : (length - 1) / upwards(static_cast<uint32_t>(step)) + 1;
  return ProduceSequence(range, count) &&
         node.Emit(MIDGE_KERNEL(portable::IntegerRange),
                   portable::IntegerRangeParams{count, start, step, range.element_bytes},
                   range.output);
}

bool PrepareRangeFloat32(Node& node) {
  Move range(node, kStart);
  MIDGE_TRY(RequireScalars(range));
  float values[kInputCount];
  for (uint32_t i = 0; i < kInputCount; ++i) values[i] = *node.data<float>(node.input(i));
  const float steps = (values[kLimit] - values[kStart]) / values[kStep];
  const bool reaches_limit = values[kStep] != 0 && steps >= 0;  // False for a NaN too.
  if (!reaches_limit) return node.Fail(Reason::kRangeStep);
  uint32_t count = steps < 0x1p30F ? static_cast<uint32_t>(steps) : 1U << 30;
  if (static_cast<float>(count) < steps) ++count;
  return ProduceSequence(range, count) &&
         node.Emit(MIDGE_KERNEL(portable::FloatRange),
                   portable::FloatRangeParams{count, values[kStart], values[kStep]}, range.output);
}

}  // namespace midge
