// Reading and checking a subgraph's tensors, and keeping track of which have a value.
#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "ops/quantization.h"
#include "runtime/scope.h"

namespace midge {
namespace {

int32_t Signed(uint32_t value) { return static_cast<int32_t>(Min<uint32_t>(value, INT32_MAX)); }

// Whether the shapes differ only in axes of size 1, as converters' scalars and 1x1 images do.
bool SameButForOnes(Shape a, Shape b) {
  const int32_t* left = a.begin();
  const int32_t* right = b.begin();
  for (;; ++left, ++right) {
    while (left != a.end() && *left == 1) ++left;
    while (right != b.end() && *right == 1) ++right;
    if (left == a.end() || right == b.end()) return left == a.end() && right == b.end();
    if (*left != *right) return false;
  }
}

}  // namespace

Scope::Scope(Lowering& lowering, uint32_t subgraph, const Scope* caller)
    : lowering_(lowering),
      caller_(caller),
      tensors_(lowering.model.Tensors(subgraph)),
      slots_(lowering.arena.slots()),
      subgraph_(subgraph) {
  for (uint32_t i = 0; i < subgraph && slots_ != nullptr; ++i) {
    slots_ += lowering.model.Tensors(i).size();
  }
}

MIDGE_NOINLINE bool Scope::Fail(Reason reason, const Tensor& tensor, int32_t found) const {
  return lowering_.Fail(reason, 0, found, tensor.index);
}

MIDGE_NOINLINE bool Scope::FailOnCounts(Reason reason, const Tensor& tensor, uint32_t needed,
                                        uint32_t found) const {
  return lowering_.Fail(reason, Signed(needed), Signed(found), tensor.index);
}

Table Scope::TableOf(const Tensor& tensor) const {
  return lowering_.model.At(tensors_, static_cast<uint32_t>(tensor.index));
}

Bytes Scope::StoredBytes(const Tensor& tensor) const {
  Model& model = lowering_.model;
  return model.BufferData(model.Scalar<uint32_t>(TableOf(tensor), field::tensor::kBuffer));
}

Tensor Scope::Read(int32_t index, bool as_result) const {
  Model& model = lowering_.model;
  Tensor tensor{{}, Ref::kAbsent, 0, 0, 0, -1, Type::kAbsent};
  const Table table = model.At(tensors_, static_cast<uint32_t>(index));
  if (table == Table::kAbsent) return tensor;

  tensor.index = index & 0x7FFFFF;
  tensor.type = model.Scalar<Type>(table, field::tensor::kType);
  const uint8_t* adopted = slots_ != nullptr ? lowering_.ConstantAt(slots_[index].shape) : nullptr;
  tensor.shape = adopted != nullptr ? Shape(reinterpret_cast<const uint32_t*>(adopted))
                                    : model.Array<int32_t>(table, field::tensor::kShape);
  // Old converters stored a result's open size as -1. Such a shape is left to be derived.
  for (uint32_t axis = 0; as_result && axis < tensor.rank() && axis < kMaxRank; ++axis) {
    if (tensor.shape[axis] == -1) {
      tensor.shape = {};
      break;
    }
  }
  if (!Measure(tensor) || !ReadQuantization(tensor, table) || !Locate(tensor, table, as_result)) {
    tensor.type = Type::kAbsent;
  }
  return tensor;
}

// Checks the type and the shape, and counts the elements.
bool Scope::Measure(Tensor& tensor) const {
  const uint32_t bits = BitsOf(tensor.type);
  if (bits == 0) {
    return Fail(Reason::kUnknownType, tensor, static_cast<int32_t>(tensor.type));
  }
  if (tensor.rank() > kMaxRank) {
    return FailOnCounts(Reason::kRankTooHigh, tensor, kMaxRank, tensor.rank());
  }
  // Empty axes are left out of this, so that no product of some of the axes can overflow.
  uint32_t total_bits = bits;
  const uint32_t most_bits = kMaxOffset * Min<uint32_t>(bits, 8);
  tensor.count = 1;
  for (uint32_t axis = 0; axis < tensor.rank(); ++axis) {
    const int32_t size = tensor.shape[axis];
    if (size < 0) return lowering_.Fail(Reason::kNegativeSize, 0, size, tensor.index, axis);
    const uint64_t product = uint64_t{total_bits} * Max<uint32_t>(tensor.dim(axis), 1);
    if (product > most_bits) {
      return FailOnCounts(Reason::kTensorTooLarge, tensor, kMaxOffset, 0);
    }
    total_bits = static_cast<uint32_t>(product);
    tensor.count *= tensor.dim(axis);
  }
  return true;
}

bool Scope::CheckScales(const Tensor& tensor, Vector<float> scales, uint32_t count) const {
  // By their bits, so that a core with no FPU needs no library call.
  const Vector<uint32_t> bits(scales.raw());
  for (uint32_t i = 0; i < count; ++i) {
    if (bits[i] < 0x7F800000) continue;
    return Fail(Reason::kBadScale, tensor, static_cast<int32_t>(bits[i]));
  }
  return true;
}

bool Scope::ReadQuantization(Tensor& tensor, Table table) const {
  Model& model = lowering_.model;
  const Table quantization = model.Child(table, field::tensor::kQuantization);
  const Vector<float> scales = model.Array<float>(quantization, field::quantization::kScales);
  // Block-wise quantisation keeps its scales elsewhere.
  if (scales.size() == 0) {
    return !model.Flag(quantization, field::quantization::kDetailsType) ||
           Fail(Reason::kUnusualStorage, tensor);
  }
  MIDGE_TRY(CheckScales(tensor, scales, 1));
  tensor.scale = scales[0];

  const auto zero_points = model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints);
  if (zero_points.size() == 0) return true;
  tensor.zero_point = static_cast<int32_t>(zero_points[0].low);
  if (tensor.zero_point == 0) return true;
  const Range<int32_t> range = RangeOf(tensor.type);
  return (tensor.zero_point >= range.min && tensor.zero_point <= range.max) ||
         Fail(Reason::kBadZeroPoint, tensor, tensor.zero_point);
}

bool Scope::Locate(Tensor& tensor, Table table, bool as_result) const {
  Model& model = lowering_.model;
  if (IsDefined(tensor)) {
    tensor.ref = slots_[tensor.index].data;
    return true;
  }
  const auto buffer = model.Scalar<uint32_t>(table, field::tensor::kBuffer);
  if (buffer >= model.buffers.size() && buffer != 0) {
    return FailOnCounts(Reason::kBufferIndex, tensor, model.buffers.size(), buffer);
  }
  const Bytes stored = model.BufferData(buffer);
  if (model.Flag(table, field::tensor::kIsVariable)) {
    if (slots_ == nullptr) tensor.ref = MakeRef(kStateSpace, 0);
  } else if (stored.size >= tensor.bytes() || (as_result && stored.size != 0)) {
    // A result with any stored data counts as a constant, so that writing to it is refused.
    tensor.ref = MakeRef(kModelSpace, model.PositionOf(stored.data));
  } else if (slots_ == nullptr) {
    // With no record of which tensors have been written, take it that this one has.
    if (stored.size != 0 && lowering_.decompress == nullptr) lowering_.NoteGuess();
    tensor.ref = MakeRef(kPendingSpace, 0);
  }
  return true;
}

bool Scope::IsDefined(const Tensor& tensor) const {
  return slots_ != nullptr && slots_[tensor.index].data != Ref::kAbsent;
}

bool Scope::IsVariable(const Tensor& tensor) const {
  return lowering_.model.Flag(TableOf(tensor), field::tensor::kIsVariable);
}

uint32_t Scope::CountSharers(Vector<int32_t> list, const Tensor& tensor) const {
  uint32_t count = 0;
  for (const int32_t index : list) count += index >= 0 && slots_[index].data == tensor.ref ? 1 : 0;
  return count;
}

void Scope::Define(const Tensor& tensor) {
  lowering_.kept_for = nullptr;
  KeptTensors* kept = lowering_.kept;
  if (kept != nullptr && kept->output.index == tensor.index) {
    kept->output.shape = tensor.shape;
    kept->output.count = tensor.count;
    kept->output.ref = tensor.ref;
  }
  if (slots_ != nullptr) slots_[tensor.index].data = tensor.ref;
  if (tensor.constant() || tensor.varying()) lowering_.NoteGuess();
  lowering_.Record(&Recorder::OnTensor, static_cast<int32_t>(subgraph_), tensor);
  Extension* extension = lowering_.settings.extension;
  if (extension != nullptr) extension->OnTensor(lowering_, tensor, subgraph_);
}

bool Scope::Forget() {
  for (uint32_t i = 0; slots_ != nullptr && i < tensors_.size(); ++i) {
    const bool variable =
        SpaceOf(slots_[i].data) == kStateSpace &&
        lowering_.model.Flag(lowering_.model.At(tensors_, i), field::tensor::kIsVariable);
    if (!variable) slots_[i] = {};
  }
  return lowering_.AddWork(tensors_.size() + subgraph_);
}

bool Scope::Admit(Tensor& tensor) {
  if (IsDefined(tensor) || SpaceOf(tensor.ref) == kPendingSpace) return true;
  Model& model = lowering_.model;
  const Table table = TableOf(tensor);
  if (!tensor.constant() && model.Flag(table, field::tensor::kIsVariable)) {
    MIDGE_TRY(lowering_.NewVariable(tensor, tensor.ref));
    Define(tensor);
    return true;
  }

  if (model.Has(table, field::tensor::kSparsity) ||
      model.Scalar<uint32_t>(table, field::tensor::kExternalBuffer) != 0) {
    return Fail(Reason::kUnusualStorage, tensor);
  }
  if (tensor.ref == Ref::kAbsent) {
    const uint32_t stored = StoredBytes(tensor).size;
    return FailOnCounts(stored == 0 ? Reason::kReadBeforeWritten : Reason::kBufferTooShort, tensor,
                        tensor.bytes(), stored);
  }

  // Kernels count on aligned constants. The few that a writer left otherwise are copied.
  const uint8_t* data = lowering_.ConstantAt(tensor.ref);
  const uint32_t alignment = BitsOf(tensor.type) == 64 ? 8 : 4;
  if ((reinterpret_cast<uintptr_t>(data) & (alignment - 1)) != 0) {
    Ref aligned = Ref::kAbsent;
    uint8_t* copy = lowering_.NewTable(tensor.bytes(), alignment, true, aligned);
    if (copy == nullptr) {
      tensor.ref = MakeRef(kPendingSpace, 0);  // So that no prepare function reads it where it is.
      return lowering_.sound();
    }
    portable::CopyBytes(copy, data, tensor.bytes());
    tensor.ref = aligned;
    Define(tensor);
  }
  return true;
}

bool Scope::CheckWritable(const Tensor& tensor) const {
  if (IsDefined(tensor) || IsVariable(tensor)) {
    return Fail(Reason::kWrittenTwice, tensor);
  }
  return !tensor.constant() || tensor.count == 0 || Fail(Reason::kWritesConstant, tensor);
}

bool Scope::CheckPort(int32_t index) const {
  return static_cast<uint32_t>(index) < tensors_.size() ||
         lowering_.Fail(Reason::kGraphTensorIndex, static_cast<int32_t>(tensors_.size()), index);
}

bool Scope::ReadResult(int32_t index, Tensor& tensor) {
  MIDGE_TRY(CheckPort(index));
  tensor = Read(index);
  MIDGE_TRY(!lowering_.failed() && Admit(tensor));
  return !tensor.varying() || Fail(Reason::kVaryingShape, tensor);
}

bool Scope::HasOpenShape(const Tensor& tensor) const {
  Model& model = lowering_.model;
  const Table table = TableOf(tensor);
  const Shape signature = model.Array<int32_t>(table, field::tensor::kShapeSignature);
  for (uint32_t axis = 0; axis < signature.size() && axis < kMaxRank; ++axis) {
    if (signature[axis] < 0) return true;
  }
  return tensor.rank() == 0 && (!model.Flag(table, field::tensor::kHasRank) ||
                                model.Array<int32_t>(table, field::tensor::kShape).size() != 0);
}

MIDGE_INLINE bool Scope::Adopt(Tensor& tensor, Shape derived) {
  tensor.shape = derived;
  MIDGE_TRY(Measure(tensor));
  const uint32_t bytes = (derived.size() + 1) * 4;
  uint8_t* copy = lowering_.arena.Allocate(bytes, 4, true);
  lowering_.NoteGuess();
  if (copy == nullptr) return !lowering_.failed();
  portable::CopyBytes(copy, derived.raw(), bytes);
  tensor.shape = Shape(reinterpret_cast<const uint32_t*>(copy));
  slots_[tensor.index].shape = lowering_.arena.RefOf(copy);
  return true;
}

bool Scope::Overrule(Tensor& tensor, Shape derived) { return Adopt(tensor, derived); }

bool Scope::Settle(Tensor& tensor, Shape derived) {
  return SameShape(tensor.shape, derived) || Reconcile(tensor, derived);
}

MIDGE_NOINLINE bool Scope::Reconcile(Tensor& tensor, Shape derived) {
  Model& model = lowering_.model;
  const Table table = TableOf(tensor);
  const Shape signature = model.Array<int32_t>(table, field::tensor::kShapeSignature);
  bool open = tensor.rank() == 0 && HasOpenShape(tensor);
  int32_t wrong_axis = -1;
  for (uint32_t axis = 0; axis < tensor.rank() && tensor.rank() == derived.size(); ++axis) {
    if (axis < signature.size() && signature[axis] < 0) {
      open = true;
    } else if (tensor.shape[axis] != derived[axis] && wrong_axis < 0) {
      wrong_axis = static_cast<int32_t>(axis);
    }
  }

  if (!open || wrong_axis >= 0) {
    if (SameButForOnes(tensor.shape, derived)) return true;
    if (wrong_axis < 0) {
      return FailOnCounts(Reason::kOutputRank, tensor, derived.size(), tensor.rank());
    }
    const auto axis = static_cast<uint32_t>(wrong_axis);
    return lowering_.Fail(Reason::kOutputSize, derived[axis], tensor.shape[axis], tensor.index,
                          axis);
  }

  return Adopt(tensor, derived);
}

}  // namespace midge
