#pragma once

#include "tensorflow/lite/micro/arena_allocator/single_arena_buffer_allocator.h"
#include "tensorflow/lite/micro/micro_context.h"

namespace tflite {
namespace micro {

// Runs one operator of the application's own, with no model. It holds 10,000 bytes for the
// operator's buffers.
class KernelRunner final : private MicroContext, private MicroGraph {
 public:
  KernelRunner(const TFLMRegistration& registration, TfLiteTensor* tensors, int tensor_count,
               TfLiteIntArray* inputs, TfLiteIntArray* outputs, const void* builtin_data,
               TfLiteIntArray* intermediates = nullptr);
  KernelRunner(const KernelRunner&) = delete;

  TfLiteStatus InitAndPrepare(const char* options = nullptr, size_t length = 0);
  TfLiteStatus Invoke();
  TfLiteStatus Reset();
  TfLiteStatus Free();
  // Temporary memory needs no release here.
  bool ValidateTempBufferDeallocated() const { return true; }

 private:
  void* AllocatePersistentBuffer(size_t bytes) override;
  TfLiteStatus RequestScratchBufferInArena(size_t bytes, int* index) override;
  uint8_t* AllocateTempBuffer(size_t bytes, size_t alignment) override;
  void* GetScratchBuffer(int index) override;
  TfLiteTensor* AllocateTempTfLiteTensor(int tensor) override;
  TfLiteEvalTensor* GetEvalTensor(int tensor) override;
  void* external_context() override { return nullptr; }
  MicroProfilerInterface* GetAlternateProfiler() const override { return nullptr; }
  MicroGraph& graph() override { return *this; }

  // With no model there are no subgraphs.
  int NumSubgraphs() override { return 0; }
  size_t NumSubgraphInputs(int /*subgraph*/) override { return 0; }
  size_t NumSubgraphOutputs(int /*subgraph*/) override { return 0; }
  TfLiteEvalTensor* GetSubgraphInput(int /*subgraph*/, int /*index*/) override { return nullptr; }
  TfLiteEvalTensor* GetSubgraphOutput(int /*subgraph*/, int /*index*/) override { return nullptr; }
  TfLiteStatus InvokeSubgraph(int /*subgraph*/) override { return kTfLiteError; }
  MicroResourceVariables* GetResourceVariables() override { return nullptr; }

  bool CanRun() const;

  alignas(16) uint8_t memory_[10000];
  SingleArenaBufferAllocator arena_;
  TFLMRegistration registration_;
  TfLiteContext context_;
  TfLiteNode node_;
  TfLiteTensor* tensors_;
  TfLiteEvalTensor* evals_;
  int tensor_count_;
  int scratch_count_;
  void* scratch_[kMaxScratchBuffers];
};

}  // namespace micro
}  // namespace tflite
