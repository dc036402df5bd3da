// What an operator can ask of its context.
#include "checks.h"
#include "custom_nodes.h"
#include "kernels/fixed_point.h"
#include "model_access.h"
#include "runtime/lowering.h"

namespace midge::tflm {

using tflite::RecordedAllocationType;

bool CustomNodes::Complain(Message message, int first, int second) const {
  return SayOf(session_.log, message, *frame_.node->registration, first, second);
}

// The activations that lie at this arena's end.
size_t CustomNodes::SharedBytes() const {
  const auto& arena = session_.allocator->arena();
  return arena.has_second_arena() ? 0 : arena.GetNonPersistentUsedBytes();
}

// Temporary memory grows down from the arena's last aligned address.
bool CustomNodes::HasRoom(size_t kept_end, size_t temporary_bytes) {
  auto& arena = session_.allocator->arena();
  const size_t slack = -(reinterpret_cast<uintptr_t>(arena.start()) + kept_end) % kArenaAlignment;
  const size_t need = kept_end + slack + temporary_bytes;
  if (need <= arena.size()) {
    arena.NoteNeed(need);
    return true;
  }
  broken_ = true;
  return Complain(Message::kCustomOutOfMemory, static_cast<int>(arena.size()),
                  static_cast<int>(need));
}

uint8_t* CustomNodes::Keep(size_t bytes, size_t alignment, RecordedAllocationType type) {
  const auto& arena = session_.allocator->arena();
  const size_t end = arena.NextOffset(alignment) + Min<size_t>(bytes, kMaxOffset);
  if (!HasRoom(end, Max(temporary_bytes_, SharedBytes()))) return nullptr;
  return session_.allocator->Allocate(bytes, alignment, type);
}

void* CustomNodes::AllocatePersistentBuffer(size_t bytes) {
  if (checker_ == nullptr) {
    Complain(Message::kNotInInvoke);
    return nullptr;
  }
  const CheckSupport* checks = session_.checks;
  const auto size = static_cast<uint32_t>(Min<size_t>(bytes, kMaxOffset));
  uint8_t* room = Keep(checks != nullptr ? GuardedBuffer::RoomFor(size) : bytes, kArenaAlignment,
                       RecordedAllocationType::kPersistentBufferData);
  return checks != nullptr && room != nullptr ? checks->guard(session_, *frame_.node, room, size)
                                              : room;
}

uint8_t* CustomNodes::AllocateTempBuffer(size_t bytes, size_t alignment) {
  if (frame_.phase == Phase::kOther) {
    Complain(Message::kOnlyInPrepare);
    return nullptr;
  }
  const auto& arena = session_.allocator->arena();
  const size_t padding = alignment > kArenaAlignment ? alignment : 0;
  const size_t total =
      temporary_bytes_ +
      RoundUp(static_cast<uint32_t>(Min<size_t>(bytes, kMaxOffset)), kArenaAlignment) + padding;
  if (!HasRoom(arena.GetPersistentUsedBytes(), total)) return nullptr;
  temporary_bytes_ = total;
  uint8_t* end = arena.start() + arena.size();
  uint8_t* memory = end - reinterpret_cast<uintptr_t>(end) % kArenaAlignment - total;
  return padding != 0 ? memory + -reinterpret_cast<uintptr_t>(memory) % alignment : memory;
}

TfLiteStatus CustomNodes::RequestScratchBufferInArena(size_t bytes, int* index) {
  if (frame_.phase != Phase::kPrepare) {
    Complain(Message::kOnlyInPrepare);
    return kTfLiteError;
  }
  ScratchRequest** link = &frame_.node->scratch;
  int count = 0;
  for (; *link != nullptr; link = &(*link)->next) ++count;
  if (count == kMaxScratchBuffers) {
    broken_ = !Complain(Message::kTooManyScratchBuffers, kMaxScratchBuffers);
    return kTfLiteError;
  }
  *link = KeepRecords<ScratchRequest>(1);
  if (*link == nullptr) return kTfLiteError;
  **link = {nullptr, nullptr, static_cast<uint32_t>(Min<size_t>(bytes, kMaxOffset))};
  *index = count;
  return kTfLiteOk;
}

void* CustomNodes::GetScratchBuffer(int index) {
  const ScratchRequest* request = frame_.node->scratch;
  for (int i = 0; i != index && request != nullptr; ++i) request = request->next;
  if (request != nullptr && frame_.phase == Phase::kInvoke) return request->data;
  Complain(Message::kNoSuchScratchBuffer, index);
  return nullptr;
}

CustomOperand* CustomNodes::FindOperand(int tensor) {
  if (tensor == kTfLiteOptionalTensor) return nullptr;
  const CustomNode& node = *frame_.node;
  for (uint32_t i = 0; i < node.operand_count && frame_.phase != Phase::kOther; ++i) {
    if (node.operands[i].index == tensor) return &node.operands[i];
  }
  Complain(Message::kNotOwnTensor, tensor);
  return nullptr;
}

TfLiteEvalTensor* CustomNodes::GetEvalTensor(int tensor) {
  CustomOperand* operand = FindOperand(tensor);
  return operand != nullptr ? &operand->eval : nullptr;
}

TfLiteTensor* CustomNodes::AllocateTempTfLiteTensor(int tensor) {
  const CustomOperand* operand = FindOperand(tensor);
  if (operand == nullptr) return nullptr;
  auto* described = reinterpret_cast<DescribedTensor*>(
      AllocateTempBuffer(sizeof(DescribedTensor), alignof(DescribedTensor)));
  if (described == nullptr) return nullptr;
  Describe(*operand, *described);
  return &described->tensor;
}

// The tensor has passed set-up's checks.
void CustomNodes::Describe(const CustomOperand& operand, DescribedTensor& described) {
  Model model = OpenModel(session_.model);
  const Table table =
      model.At(model.Tensors(frame_.node->subgraph), static_cast<uint32_t>(operand.index));
  const Table quantization = model.Child(table, field::tensor::kQuantization);
  const auto scales = model.Array<float>(quantization, field::quantization::kScales);
  const auto zero_points = model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints);
  const auto zero_point_at = [&](uint32_t i) {
    return i < zero_points.size() ? static_cast<int32_t>(zero_points[i].low) : 0;
  };
  const auto type = model.Scalar<Type>(table, field::tensor::kType);
  const Shape shape = ShapeOf(operand.eval.dims);
  const size_t bytes = (size_t{Product(shape, 0, shape.size())} * BitsOf(type) + 7) / 8;
  described.Describe({operand.eval.data.data, bytes, shape.begin(),
                      static_cast<int32_t>(shape.size()), static_cast<midge_type>(type),
                      scales.size() != 0 ? scales[0] : 0, zero_point_at(0)});

  TfLiteTensor& tensor = described.tensor;
  tensor.is_variable = model.Flag(table, field::tensor::kIsVariable);
  const Bytes stored = model.BufferData(model.Scalar<uint32_t>(table, field::tensor::kBuffer));
  if (stored.size >= bytes && !tensor.is_variable) tensor.allocation_type = kTfLiteMmapRo;
  if (scales.size() <= 1) return;

  tensor.quantization = {kTfLiteAffineQuantization, &described.affine};
  described.affine.scale = reinterpret_cast<TfLiteFloatArray*>(const_cast<uint32_t*>(scales.raw()));
  described.affine.quantized_dimension =
      model.Scalar<int32_t>(quantization, field::quantization::kAxis);
  // The file's zero points are 64 bits wide.
  auto* narrow = reinterpret_cast<int*>(
      AllocateTempBuffer((size_t{scales.size()} + 1) * sizeof(int), alignof(int)));
  if (narrow == nullptr) return;
  narrow[0] = static_cast<int>(scales.size());
  for (uint32_t i = 0; i < scales.size(); ++i) narrow[i + 1] = static_cast<int>(zero_point_at(i));
  described.affine.zero_point = reinterpret_cast<TfLiteIntArray*>(narrow);
}

int CustomNodes::NumSubgraphs() {
  return static_cast<int>(OpenModel(session_.model).subgraphs.size());
}

Callee* CustomNodes::FindCallee(int subgraph) {
  const auto index = static_cast<uint32_t>(subgraph);
  Callee** link = &frame_.node->callees;
  while (*link != nullptr && (*link)->subgraph != index) link = &(*link)->next;
  if (*link != nullptr) return *link;
  if (checker_ == nullptr || index >= checker_->model.subgraphs.size()) {
    Complain(Message::kSubgraphNotNamed, subgraph);
    return nullptr;
  }
  const Vector<int32_t> inputs = checker_->model.Inputs(index);
  const Vector<int32_t> outputs = checker_->model.Outputs(index);
  auto* callee = KeepRecords<Callee>(1);
  CustomOperand* next = KeepRecords<CustomOperand>(size_t{inputs.size()} + outputs.size());
  if (callee == nullptr || next == nullptr) return nullptr;
  *callee = {nullptr, next, index, inputs.size(), outputs.size(), 0};
  if (ReadOperands(index, inputs, next) && ReadOperands(index, outputs, next))
    return *link = callee;
  broken_ = true;
  return nullptr;
}

size_t CustomNodes::NumSubgraphInputs(int subgraph) {
  const Callee* callee = FindCallee(subgraph);
  return callee != nullptr ? callee->input_count : 0;
}

size_t CustomNodes::NumSubgraphOutputs(int subgraph) {
  const Callee* callee = FindCallee(subgraph);
  return callee != nullptr ? callee->output_count : 0;
}

TfLiteEvalTensor* CustomNodes::GetSubgraphInput(int subgraph, int index) {
  const Callee* callee = FindCallee(subgraph);
  if (callee == nullptr || static_cast<uint32_t>(index) >= callee->input_count) return nullptr;
  return &callee->ports[index].eval;
}

TfLiteEvalTensor* CustomNodes::GetSubgraphOutput(int subgraph, int index) {
  const Callee* callee = FindCallee(subgraph);
  if (callee == nullptr || static_cast<uint32_t>(index) >= callee->output_count) return nullptr;
  return &callee->ports[callee->input_count + static_cast<uint32_t>(index)].eval;
}

}  // namespace midge::tflm
