// What an operator of the application's own can ask of the interpreter.
#pragma once

#include "tensorflow/lite/c/common.h"

namespace tflite {

class MicroProfilerInterface;
class MicroResourceVariables;

// The model's subgraphs. To call one in invoke, an operator must first name it to one of these
// functions in init or prepare.
class MicroGraph {
 public:
  virtual int NumSubgraphs() = 0;
  virtual size_t NumSubgraphInputs(int subgraph) = 0;
  virtual size_t NumSubgraphOutputs(int subgraph) = 0;
  virtual TfLiteEvalTensor* GetSubgraphInput(int subgraph, int index) = 0;
  virtual TfLiteEvalTensor* GetSubgraphOutput(int subgraph, int index) = 0;
  virtual TfLiteStatus InvokeSubgraph(int subgraph) = 0;
  virtual MicroResourceVariables* GetResourceVariables() = 0;

 protected:
  ~MicroGraph() = default;
};

// A tensor is named by its index in the subgraph, and must be one of the running node's.
class MicroContext {
 public:
  struct AlternateMemoryRegion {
    uint8_t* address;
    size_t bytes;
  };

  static constexpr int kMaxScratchBuffers = 12;

  // In init and prepare. Aligned to 16 bytes; null if there is no room.
  virtual void* AllocatePersistentBuffer(size_t bytes) = 0;
  // In prepare.
  virtual TfLiteStatus RequestScratchBufferInArena(size_t bytes, int* index) = 0;
  virtual uint8_t* AllocateTempBuffer(size_t bytes, size_t alignment) = 0;
  // In invoke.
  virtual void* GetScratchBuffer(int index) = 0;
  // In both. Until invoke, only a constant has data.
  virtual TfLiteTensor* AllocateTempTfLiteTensor(int tensor) = 0;
  virtual TfLiteEvalTensor* GetEvalTensor(int tensor) = 0;

  virtual void* external_context() = 0;
  virtual MicroProfilerInterface* GetAlternateProfiler() const = 0;
  virtual MicroGraph& graph() = 0;

  // Null for an optional tensor that is left out.
  TfLiteTensor* AllocateTempInputTensor(const TfLiteNode* node, int index) {
    return TempTensorIn(node->inputs, index);
  }
  TfLiteTensor* AllocateTempOutputTensor(const TfLiteNode* node, int index) {
    return TempTensorIn(node->outputs, index);
  }
  TfLiteTensor* AllocateTempIntermediateTensor(const TfLiteNode* node, int index) {
    return TempTensorIn(node->intermediates, index);
  }

  // Temporary memory goes when the operator's function returns.
  void DeallocateTempTfLiteTensor(TfLiteTensor* /*tensor*/) {}
  void DeallocateTempBuffer(uint8_t* /*buffer*/) {}

 protected:
  ~MicroContext() = default;

 private:
  TfLiteTensor* TempTensorIn(const TfLiteIntArray* list, int index) {
    const bool present = list != nullptr && index >= 0 && index < list->size &&
                         list->data[index] != kTfLiteOptionalTensor;
    return present ? AllocateTempTfLiteTensor(list->data[index]) : nullptr;
  }
};

inline MicroContext* GetMicroContext(const TfLiteContext* context) {
  return static_cast<MicroContext*>(context->impl_);
}

}  // namespace tflite
