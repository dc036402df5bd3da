#include "ops/binary/operands.h"

#include "kernels/portable/copy.h"

namespace midge {
namespace {

using portable::Walk;

static_assert(Walk::kMaxAxes + 1 >= kMaxRank);

// Shapes line up at their last axes; `back` is 1 for the last.
int32_t SizeFromEnd(const Tensor& tensor, uint32_t back) {
  return back <= tensor.rank() ? tensor.shape[tensor.rank() - back] : 1;
}

// Elements are 1, 2, 4 or 8 bytes.
uint32_t ElementShift(const Tensor& tensor) {
  const uint32_t bytes = tensor.element_bytes();
  return (bytes >> 1) - (bytes >> 3);
}

// Takes the innermost axis into the row.
void AbsorbAxis(Walk& walk) {
  walk.length *= Walk::SizeOf(walk.stored_axes[0]);
  portable::CopyBytes(walk.stored_axes, walk.stored_axes + 1,
                      --walk.axis_count * uint32_t{sizeof(uint32_t)});
}

}  // namespace

bool ProduceBroadcast(Node& node, const Tensor* inputs, uint32_t input_count, Tensor& output) {
  const Tensor* const end = inputs + input_count;
  Dims dims;
  for (const Tensor* input = inputs; input != end; ++input) {
    if (input->rank() > dims.rank) dims.rank = input->rank();
  }
  for (uint32_t back = 1; back <= dims.rank; ++back) {
    int32_t common = 1;
    for (const Tensor* input = inputs; input != end; ++input) {
      const int32_t size = SizeFromEnd(*input, back);
      if (size == 1 || size == common) continue;
      if (common != 1) {
        return node.FailOnAxis(Reason::kNotBroadcastable, *input, input->rank() - back, common,
                               size);
      }
      common = size;
    }
    dims[dims.rank - back] = common;
  }
  MIDGE_TRY(node.Produce(output, dims));
  for (const Tensor* input = inputs; input != inputs + 2; ++input) {
    if (input->count == output.count) node.AllowOverlap(output, *input, 0);
  }
  return true;
}

void PlanWalk(const Tensor* inputs, uint32_t input_count, const Tensor& output, Walk& walk) {
  const uint32_t all = (1U << input_count) - 1;
  walk.length = 1;
  walk.repeating = 0;
  walk.period = 1;
  walk.element_shifts = static_cast<uint8_t>(
      ElementShift(inputs[0]) | ElementShift(inputs[1]) << 2 | ElementShift(output) << 4);
  walk.axis_count = 0;
  // Neighbouring axes along which the same inputs move become one.
  uint32_t previous = 0;
  for (uint32_t back = 1; back <= kMaxRank; ++back) {
    uint32_t size = 1;
    uint32_t moving = 0;
    for (uint32_t input = 0; input < input_count; ++input) {
      const auto own = static_cast<uint32_t>(SizeFromEnd(inputs[input], back));
      if (own != 1) size = own, moving |= 1U << input;
    }
    if (moving == 0) continue;
    if (previous == 0) {
      walk.repeating = static_cast<uint8_t>(all ^ moving);
    } else if (moving != previous) {
      walk.stored_axes[walk.axis_count++] = moving << kOffsetBits | 1;
    }
    uint32_t& merged = walk.axis_count == 0 ? walk.length : walk.stored_axes[walk.axis_count - 1];
    merged += Walk::SizeOf(merged) * (size - 1);
    previous = moving;
  }
  // A short vector that meets row after row, such as one value a channel, repeats in one long row.
  if (input_count == 2 && walk.repeating == 0 && walk.axis_count != 0 &&
      walk.length << walk.ElementShift(0) <= Walk::kRepeatBytes / 2) {
    walk.repeating = static_cast<uint8_t>(all ^ walk.stored_axes[0] >> kOffsetBits);
    walk.period = static_cast<uint8_t>(walk.length);
    AbsorbAxis(walk);
  }
}

BinaryOperands::BinaryOperands(const Node& node)
    : inputs{node.input(0), node.input(1)}, output(node.output(0)) {}

bool BinaryOperands::RequireOneType(Node& node) const {
  return node.RequireType(inputs[1], inputs[0].type) && node.RequireType(output, inputs[0].type);
}

bool BinaryOperands::Emit(Node& node, NamedKernel kernel) {
  Walk walk = {};
  return EmitWithWalk(node, kernel, &walk, walk);
}

bool BinaryOperands::EmitWithWalk(Node& node, NamedKernel kernel, const void* params, Walk& walk) {
  return ProduceBroadcast(node, inputs, 2, output) && EmitProduced(node, kernel, params, walk);
}

}  // namespace midge
