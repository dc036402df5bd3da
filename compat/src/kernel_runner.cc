#include "tensorflow/lite/micro/kernels/kernel_runner.h"

#include "context.h"
#include "tensorflow/lite/micro/micro_arena_constants.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace tflite::micro {
namespace {

void ReportError(TfLiteContext* /*context*/, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VMicroPrintf(format, arguments);
  va_end(arguments);
}

}  // namespace

KernelRunner::KernelRunner(const TFLMRegistration& registration, TfLiteTensor* tensors,
                           int tensor_count, TfLiteIntArray* inputs, TfLiteIntArray* outputs,
                           const void* builtin_data, TfLiteIntArray* intermediates)
    : arena_(memory_, sizeof memory_),
      registration_(registration),
      context_(),
      node_{inputs, outputs, intermediates, nullptr, const_cast<void*>(builtin_data), nullptr, 0},
      tensors_(tensors),
      evals_(static_cast<TfLiteEvalTensor*>(
          AllocatePersistentBuffer(static_cast<size_t>(tensor_count) * sizeof(TfLiteEvalTensor)))),
      tensor_count_(tensor_count),
      scratch_count_(0),
      scratch_() {
  midge::tflm::Connect(context_, *this);
  context_.ReportError = ReportError;
}

bool KernelRunner::CanRun() const {
  if (registration_.invoke == midge::tflm::InvokeNative) {
    MicroPrintf("KernelRunner cannot run Midge's own operators. Put the operator in a model.");
    return false;
  }
  if (registration_.invoke == nullptr) MicroPrintf("The registration has no invoke function.");
  return registration_.invoke != nullptr && evals_ != nullptr;
}

TfLiteStatus KernelRunner::InitAndPrepare(const char* options, size_t length) {
  if (!CanRun()) return kTfLiteError;
  node_.custom_initial_data = options;
  node_.custom_initial_data_size = static_cast<int>(length);
  if (registration_.init != nullptr)
    node_.user_data = registration_.init(&context_, options, length);
  return registration_.prepare != nullptr ? registration_.prepare(&context_, &node_) : kTfLiteOk;
}

TfLiteStatus KernelRunner::Invoke() {
  return CanRun() ? registration_.invoke(&context_, &node_) : kTfLiteError;
}

TfLiteStatus KernelRunner::Reset() {
  if (registration_.reset != nullptr) registration_.reset(&context_, node_.user_data);
  return kTfLiteOk;
}

TfLiteStatus KernelRunner::Free() {
  if (registration_.free != nullptr) registration_.free(&context_, node_.user_data);
  return kTfLiteOk;
}

uint8_t* KernelRunner::AllocateTempBuffer(size_t bytes, size_t alignment) {
  uint8_t* buffer = arena_.AllocatePersistentBuffer(bytes, alignment != 0 ? alignment : 1);
  if (buffer == nullptr) {
    MicroPrintf("KernelRunner's %d bytes are used up. Test with smaller tensors.",
                static_cast<int>(sizeof memory_));
  }
  return buffer;
}

void* KernelRunner::AllocatePersistentBuffer(size_t bytes) {
  return AllocateTempBuffer(bytes, MicroArenaBufferAlignment());
}

TfLiteStatus KernelRunner::RequestScratchBufferInArena(size_t bytes, int* index) {
  if (scratch_count_ == kMaxScratchBuffers) {
    MicroPrintf("An operator may have at most %d scratch buffers.", kMaxScratchBuffers);
    return kTfLiteError;
  }
  scratch_[scratch_count_] = AllocatePersistentBuffer(bytes);
  if (scratch_[scratch_count_] == nullptr) return kTfLiteError;
  *index = scratch_count_++;
  return kTfLiteOk;
}

void* KernelRunner::GetScratchBuffer(int index) {
  return index >= 0 && index < scratch_count_ ? scratch_[index] : nullptr;
}

TfLiteTensor* KernelRunner::AllocateTempTfLiteTensor(int tensor) {
  return tensor >= 0 && tensor < tensor_count_ ? &tensors_[tensor] : nullptr;
}

TfLiteEvalTensor* KernelRunner::GetEvalTensor(int tensor) {
  const TfLiteTensor* source = AllocateTempTfLiteTensor(tensor);
  if (source == nullptr) return nullptr;
  evals_[tensor] = {source->data, source->dims, source->type};
  return &evals_[tensor];
}

}  // namespace tflite::micro
