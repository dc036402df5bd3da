// BATCH_MATMUL: the left operand is the input of a dense layer, and the right one its filter.
#include "kernels/portable/swap_matrix_axes.h"
#include "ops/wide/contraction.h"

namespace midge {
namespace {

// There is no fused activation, so the last names a field that is never present.
enum Field : uint8_t { kAdjointLeft, kAdjointRight, kNoActivation = 0xFF };

// Below this many rows, transposing a constant costs a good part of what multiplying by it does.
constexpr uint32_t kFewRows = 16;

// The size of an axis that counts from the last; 1 if there is none.
uint32_t SizeFromEnd(const Tensor& tensor, uint32_t axis) {
  return axis < tensor.rank() ? tensor.dim(tensor.rank() - 1 - axis) : 1;
}

// Points the tensor at a copy with its last two axes swapped. Its shape stays.
bool SwapAxes(Node& node, Tensor& tensor, bool keep_constant) {
  const uint32_t rows = SizeFromEnd(tensor, 1);
  const uint32_t columns = SizeFromEnd(tensor, 0);
  if (rows == 1 || columns == 1) return true;
  const portable::SwapMatrixAxesParams params = {tensor.count / (rows * columns), rows, columns,
                                                 tensor.element_bytes()};
  if (keep_constant && tensor.constant()) {
    const void* values = node.data<void>(tensor);
    void* table = node.NewTable<uint32_t>((tensor.bytes() + 3) / 4, tensor.ref);
    if (table != nullptr) portable::SwapAxesOf(params, values, table);
    return true;
  }
  const Ref source = tensor.ref;
  tensor.ref = node.Scratch(tensor.bytes());
  return node.Emit(MIDGE_KERNEL(portable::SwapMatrixAxes), params, source, tensor);
}

// Fills in the batch axes of `batches` and of `shape`.
bool BroadcastBatches(Node& node, const Layer& layer, MatrixBatches& batches, Dims& shape) {
  uint32_t input_step = 1;
  uint32_t filter_step = 1;
  for (uint32_t axis = 2; axis < kMaxRank; ++axis) {
    const uint32_t left = SizeFromEnd(layer.input, axis);
    const uint32_t right = SizeFromEnd(layer.filter, axis);
    if (left != right && left != 1 && right != 1) {
      return node.FailOnAxis(Reason::kMatrixBatches, layer.filter, layer.filter.rank() - 1 - axis,
                             static_cast<int32_t>(left), static_cast<int32_t>(right));
    }
    batches.axes[axis - 2] = {Max(left, right), left == 1 ? 0 : input_step,
                              right == 1 ? 0 : filter_step};
    if (axis < shape.rank) shape[shape.rank - 1 - axis] = static_cast<int32_t>(Max(left, right));
    input_step *= left;
    filter_step *= right;
  }
  return true;
}

bool ReadBatchMatMul(Node& node, ContractionDraft& draft) {
  Layer& layer = draft.layer;
  MIDGE_TRY(node.RequireType(layer.output, layer.input.type));
  MIDGE_TRY(node.RequireRank(layer.input, 2, kMaxRank));
  MIDGE_TRY(node.RequireRank(layer.filter, 2, kMaxRank));
  const uint32_t swaps_left = node.Flag(kAdjointLeft) ? 1 : 0;
  const uint32_t swaps_right = node.Flag(kAdjointRight) ? 0 : 1;
  const uint32_t depth = SizeFromEnd(layer.input, swaps_left);
  MIDGE_TRY(node.RequireSize(layer.filter, layer.filter.rank() - 1 - swaps_right, depth));
  draft.filter_axis = layer.filter.rank() - 2 + swaps_right;
  draft.params.channels = layer.filter.dim(draft.filter_axis);

  MatrixBatches batches;
  Dims shape;
  batches.rows = SizeFromEnd(layer.input, 1 - swaps_left);
  shape.rank = Max(layer.input.rank(), layer.filter.rank());
  shape[shape.rank - 2] = static_cast<int32_t>(batches.rows);
  shape[shape.rank - 1] = layer.filter.shape[draft.filter_axis];
  MIDGE_TRY(BroadcastBatches(node, layer, batches, shape));
  MIDGE_TRY(node.Produce(layer.output, shape));
  draft.SetSizes(depth, depth);
  draft.activation_field = kNoActivation;
  draft.is_matrix_product = true;
  if (layer.filter.count != depth * draft.params.channels) {
    draft.params.pairing = Pairing::kBatches;
    if (auto* table = node.NewTable<MatrixBatches>(1, draft.geometry)) *table = batches;
  }

  const bool in_flash = node.target().compiled;
  MIDGE_TRY(swaps_left == 0 || SwapAxes(node, layer.input, in_flash));
  return swaps_right == 0 ||
         SwapAxes(node, layer.filter, in_flash || draft.params.pixels < kFewRows);
}

}  // namespace

bool PrepareBatchMatMulInt8(Node& node) {
  return PrepareContraction(node, ReadBatchMatMul, EmitInt8);
}

bool PrepareBatchMatMulInt16(Node& node) {
  return PrepareContraction(node, ReadBatchMatMul, EmitInt16);
}

bool PrepareBatchMatMulFloat32(Node& node) {
  return PrepareContraction(node, ReadBatchMatMul, EmitFloat32);
}

bool PrepareBatchMatMulHybrid(Node& node) {
  return PrepareContraction(node, ReadBatchMatMul, EmitHybrid);
}

}  // namespace midge
