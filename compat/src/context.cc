#include "context.h"

namespace midge::tflm {

using tflite::GetMicroContext;

void Connect(TfLiteContext& context, tflite::MicroContext& target) {
  context.impl_ = &target;
  context.AllocatePersistentBuffer = [](TfLiteContext* self, size_t bytes) {
    return GetMicroContext(self)->AllocatePersistentBuffer(bytes);
  };
  context.RequestScratchBufferInArena = [](TfLiteContext* self, size_t bytes, int* index) {
    return GetMicroContext(self)->RequestScratchBufferInArena(bytes, index);
  };
  context.GetScratchBuffer = [](TfLiteContext* self, int index) {
    return GetMicroContext(self)->GetScratchBuffer(index);
  };
  context.GetTensor = [](const TfLiteContext* self, int index) {
    return GetMicroContext(self)->AllocateTempTfLiteTensor(index);
  };
  context.GetEvalTensor = [](const TfLiteContext* self, int index) {
    return GetMicroContext(self)->GetEvalTensor(index);
  };
  context.GetExternalContext = [](TfLiteContext* self, TfLiteExternalContextType /*type*/) {
    return static_cast<TfLiteExternalContext*>(GetMicroContext(self)->external_context());
  };
}

}  // namespace midge::tflm
