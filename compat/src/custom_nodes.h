// The nodes whose operators the application wrote for TFLM's API.
//
// Their init and prepare run once, before Midge's set-up, and what they ask for is noted. Set-up,
// which may make several attempts, then only turns those notes into a step.
#pragma once

#include "model/model.h"
#include "ops/node.h"
#include "session.h"

namespace midge::tflm {

struct CustomOperand {
  TfLiteEvalTensor eval;
  int32_t index;  // -1 for an input that is left out.
};

struct ScratchRequest {
  ScratchRequest* next;
  void* data;
  uint32_t bytes;
};

// A subgraph that a node may call.
struct Callee {
  Callee* next;
  CustomOperand* ports;  // The inputs come first.
  uint32_t subgraph;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t link;  // While the node runs: the plan's word that leads to the subgraph's steps.
};

struct CustomNode {
  [[nodiscard]] uint32_t input_count() const { return static_cast<uint32_t>(node.inputs->size); }
  [[nodiscard]] uint32_t output_count() const { return static_cast<uint32_t>(node.outputs->size); }

  TfLiteNode node;
  const TFLMRegistration* registration;
  CustomNode* next;
  CustomOperand* operands;  // The inputs, the outputs, then the intermediates.
  ScratchRequest* scratch;
  Callee* callees;
  uint16_t operand_count;
  uint16_t subgraph;
  uint16_t index;
  bool initialised;
};

// The context that the operators see.
class CustomNodes final : public tflite::MicroContext, public tflite::MicroGraph {
 public:
  explicit CustomNodes(Session& session);

  // ---- The life cycle (custom_nodes.cc). ----

  static bool Start(Session& session, Lowering& checker);
  static void Reset(Session& session);
  static void Free(Session& session);
  [[nodiscard]] const CustomNode* first() const { return first_; }

  // ---- The steps (custom_step.cc). ----

  static bool Lower(Node& node);

  // ---- What operators call (custom_context.cc). ----

  void* AllocatePersistentBuffer(size_t bytes) override;
  TfLiteStatus RequestScratchBufferInArena(size_t bytes, int* index) override;
  uint8_t* AllocateTempBuffer(size_t bytes, size_t alignment) override;
  void* GetScratchBuffer(int index) override;
  TfLiteTensor* AllocateTempTfLiteTensor(int tensor) override;
  TfLiteEvalTensor* GetEvalTensor(int tensor) override;
  void* external_context() override { return session_.external_context; }
  [[nodiscard]] tflite::MicroProfilerInterface* GetAlternateProfiler() const override {
    return session_.alternate_profiler;
  }
  tflite::MicroGraph& graph() override { return *this; }

  int NumSubgraphs() override;
  size_t NumSubgraphInputs(int subgraph) override;
  size_t NumSubgraphOutputs(int subgraph) override;
  TfLiteEvalTensor* GetSubgraphInput(int subgraph, int index) override;
  TfLiteEvalTensor* GetSubgraphOutput(int subgraph, int index) override;
  TfLiteStatus InvokeSubgraph(int subgraph) override;
  tflite::MicroResourceVariables* GetResourceVariables() override { return session_.variables; }

 private:
  enum class Phase : uint8_t { kInit, kPrepare, kInvoke, kOther };

  // The operator's function that is running.
  struct Frame {
    CustomNode* node;
    Phase phase;
  };

  static Outcome Run(Call& call);
  static void ReportError(TfLiteContext* context, const char* format, ...);

  CustomNode* AddNode(uint32_t subgraph, uint32_t index, const TFLMRegistration& registration);
  bool ReadOperands(uint32_t subgraph, Vector<int32_t> list, CustomOperand*& next);
  void InheritShapes(CustomNode& node) const;
  bool InitAndPrepare();

  // Null, with a message, if there is no room.
  uint8_t* Keep(size_t bytes, size_t alignment, tflite::RecordedAllocationType type);
  template <typename T>
  T* KeepRecords(size_t count) {
    return reinterpret_cast<T*>(Keep(count * sizeof(T), alignof(T),
                                     tflite::RecordedAllocationType::kNodeAndRegistrationArray));
  }
  [[nodiscard]] size_t SharedBytes() const;
  bool HasRoom(size_t kept_end, size_t temporary_bytes);
  bool Complain(Message message, int first = 0, int second = 0) const;
  CustomOperand* FindOperand(int tensor);
  Callee* FindCallee(int subgraph);
  void Describe(const CustomOperand& operand, DescribedTensor& described);

  TfLiteContext context_{};
  Session& session_;
  CustomNode* first_ = nullptr;
  Frame frame_ = {nullptr, Phase::kOther};
  Lowering* checker_ = nullptr;  // During Start.
  size_t temporary_bytes_ = 0;   // At the arena's end; in invoke, with the activations.
  bool broken_ = false;          // An operator was refused something that it needs.
};

}  // namespace midge::tflm
