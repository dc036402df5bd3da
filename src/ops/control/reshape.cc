// Operators that change or read a shape alone. None of them costs a step.
#include "ops/node.h"

namespace midge {
namespace {

// A node may give its new shape as an input, or in its options. Neither is there in some old
// models.
bool ReadNewShape(Node& node, const Tensor& output, Dims& shape) {
  const Tensor sizes = node.input(1);
  const Vector<int32_t> option = node.OptionArray<int32_t>(0);
  const bool from_input = sizes.constant() && sizes.rank() == 1 &&
                          (sizes.type == Type::kInt32 || sizes.type == Type::kInt64);
  const uint32_t rank = from_input ? sizes.count : option.size();
  if (rank > kMaxRank) {
    return node.Fail(Reason::kRankTooHigh, output, kMaxRank, static_cast<int32_t>(rank));
  }
  for (uint32_t axis = 0; axis < rank; ++axis) {
    shape.Append(from_input ? node.IntegerAt(sizes, axis) : option[axis]);
  }
  // Old converters spelt a scalar's shape as [0].
  if (rank == 1 && shape[0] == 0 && output.rank() == 0) shape.rank = 0;
  if (from_input || rank != 0) return true;

  // Sizes that are known only at run time cannot fill in an open shape.
  shape = Dims(output.shape);
  return !sizes.present() || !node.HasOpenShape(output) || node.input(0).count == output.count ||
         node.RequireIntegers(sizes);
}

}  // namespace

bool PrepareReshape(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  Dims shape;
  MIDGE_TRY(node.RequireType(output, input.type));
  // TFLM goes by the stored shape alone, so models exist whose sizes say something else.
  if (output.count == input.count && !node.HasOpenShape(output)) {
    return node.Alias(output, output.shape, input);
  }
  MIDGE_TRY(ReadNewShape(node, output, shape));

  uint32_t rest = input.count;
  int32_t* inferred = nullptr;
  for (uint32_t axis = 0; axis < shape.rank; ++axis) {
    if (shape[axis] == -1 && inferred == nullptr) {
      inferred = &shape[axis];
    } else if (shape[axis] > 0) {
      rest /= static_cast<uint32_t>(shape[axis]);
    }
  }
  if (inferred != nullptr) *inferred = static_cast<int32_t>(rest);
  return node.Alias(output, shape, input);
}

bool PrepareSqueeze(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  const Vector<int32_t> axes = node.OptionArray<int32_t>(0);
  if (axes.size() > 2 * kMaxRank) {
    return node.Fail(Reason::kRankTooHigh, input, kMaxRank, static_cast<int32_t>(axes.size()));
  }
  uint32_t dropped = axes.size() == 0 ? ~0U : 0;
  for (const int32_t axis : axes) {
    uint32_t resolved = 0;
    MIDGE_TRY(node.ResolveAxis(input, axis, input.rank(), resolved) &&
              node.RequireSize(input, resolved, 1));
    dropped |= 1U << resolved;
  }
  Dims shape;
  for (uint32_t axis = 0; axis < input.rank(); ++axis) {
    if (input.dim(axis) != 1 || (dropped >> axis & 1) == 0) shape.Append(input.shape[axis]);
  }
  return node.RequireType(output, input.type) && node.Alias(output, shape, input);
}

bool PrepareExpandDims(Node& node) {
  const Tensor input = node.input(0);
  const Tensor axis = node.input(1);
  Tensor output = node.output(0);
  uint32_t added = 0;
  MIDGE_TRY(node.RequireType(output, input.type) && node.RequireRank(input, 0, kMaxRank - 1) &&
            node.RequireIntegers(axis) && node.RequireCount(axis, 1) &&
            node.ResolveAxis(input, node.IntegerAt(axis, 0), input.rank() + 1, added));
  Dims shape;
  for (uint32_t i = 0; i <= input.rank(); ++i) {
    shape.Append(i == added ? 1 : input.shape[i < added ? i : i - 1]);
  }
  return node.Alias(output, shape, input);
}

bool PrepareShape(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  int64_t wide[kMaxRank] = {};
  for (uint32_t axis = 0; axis < input.rank(); ++axis) wide[axis] = input.shape[axis];
  Dims shape;
  shape.Append(static_cast<int32_t>(input.rank()));
  const void* narrow = input.shape.begin();
  return node.ProduceConstant(output, shape, output.type == Type::kInt64 ? wide : narrow);
}

}  // namespace midge
