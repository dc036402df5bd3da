// The checks that prepare functions share.
#include "kernels/fixed_point.h"
#include "ops/node.h"

namespace midge {
namespace {

int32_t Signed(uint32_t value) { return static_cast<int32_t>(value); }

}  // namespace

const void* Node::OptionField(uint32_t field, uint32_t bytes) const {
  return reader().Field(options_, field, bytes);
}

MIDGE_NOINLINE bool Node::Fail(Reason reason, const Tensor& tensor, int32_t needed) {
  return Fail(reason, tensor, needed, 0);
}

int32_t Node::IntegerAt(const Tensor& tensor, uint32_t index) const {
  if (tensor.type == Type::kInt32) return data<int32_t>(tensor)[index];
  const SplitInt64 value = data<SplitInt64>(tensor)[index];
  const auto low = static_cast<int32_t>(value.low);
  if (value.high == low >> 31) return low;
  return value.high < 0 ? INT32_MIN : INT32_MAX;
}

bool Node::RequireType(const Tensor& tensor, Type type) {
  return tensor.type == type || Fail(Reason::kWrongType, tensor, static_cast<int32_t>(type));
}

bool Node::RequireRank(const Tensor& tensor, uint32_t rank) {
  return tensor.rank() == rank ||
         Fail(Reason::kWrongRank, tensor, Signed(rank), Signed(tensor.rank()));
}

bool Node::RequireRank(const Tensor& tensor, uint32_t least, uint32_t most) {
  const uint32_t rank = tensor.rank();
  if (rank < least) return Fail(Reason::kRankTooLow, tensor, Signed(least), Signed(rank));
  return rank <= most || Fail(Reason::kRankTooHigh, tensor, Signed(most), Signed(rank));
}

bool Node::RequireSize(const Tensor& tensor, uint32_t axis, uint32_t size) {
  return tensor.dim(axis) == size ||
         FailOnAxis(Reason::kWrongSize, tensor, axis, Signed(size), tensor.shape[axis]);
}

bool Node::RequireShape(const Tensor& tensor, Shape shape) {
  MIDGE_TRY(RequireRank(tensor, shape.size()));
  for (uint32_t axis = 0; axis < shape.size(); ++axis) {
    MIDGE_TRY(RequireSize(tensor, axis, static_cast<uint32_t>(shape[axis])));
  }
  return true;
}

bool Node::RequireCount(const Tensor& tensor, uint32_t count) {
  return tensor.count == count ||
         Fail(Reason::kWrongCount, tensor, Signed(count), Signed(tensor.count));
}

bool Node::RequireConstant(const Tensor& tensor) {
  return tensor.constant() || Fail(Reason::kNotConstant, tensor);
}

bool Node::RequireIntegers(const Tensor& tensor) {
  return (tensor.type == Type::kInt64 || RequireType(tensor, Type::kInt32)) &&
         RequireConstant(tensor);
}

bool Node::RequireQuantized(const Tensor& tensor) {
  return tensor.scale > 0 || Fail(Reason::kNotQuantized, tensor);
}

bool Node::ResolveAxis(const Tensor& tensor, int32_t axis, uint32_t rank, uint32_t& resolved) {
  resolved = static_cast<uint32_t>(axis) + (axis < 0 ? rank : 0);
  return resolved < rank || Fail(Reason::kAxisOutOfRange, tensor, Signed(rank), axis);
}

}  // namespace midge
