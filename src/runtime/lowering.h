// One attempt to turn a model into a plan: the state that all its subgraphs and nodes share.
#pragma once

#include <stdint.h>

#include "midge/midge.h"
#include "model/model.h"
#include "ops/node.h"
#include "ops/recorder.h"
#include "ops/settings.h"
#include "runtime/arena.h"
#include "runtime/extension.h"

namespace midge {

// Tables in a FlatBuffer can share their lists, so a small file can ask for vast work.
inline constexpr uint32_t kMaxWork = uint32_t{1} << 24;

inline constexpr uint32_t kKeptInputs = 3;

// A node's first tensors as its checks read them, which saves its prepare from reading them again.
struct KeptTensors {
  Tensor inputs[kKeptInputs];
  Tensor output;
};

class Lowering {
 public:
  // The interpreter's model and plan spaces are set. Its failure receives the outcome.
  Lowering(midge_interpreter& interpreter, const midge_config& config, const Settings& settings,
           uint32_t arena_bytes, Arena::Mode mode);

  // False if the arena was too small for this mode, and the next should be tried.
  bool Run();

  // ---- Failures. The first one stands. ----

  [[nodiscard]] bool failed() const {
    return interpreter.failure_.code != MIDGE_OK || model.damaged() || arena.exhausted();
  }
  // For a caller that reads the model without Run.
  const midge_status& Failure();
  // The opposite, for a function to return.
  [[nodiscard]] bool sound() const;
  bool Fail(Reason reason, int32_t needed = 0, int32_t found = 0);
  bool Fail(Reason reason, int32_t needed, int32_t found, int32_t tensor, uint32_t axis = 0);
  // Fails if `found` is above the limit.
  bool Within(Reason reason, uint32_t found, uint32_t limit);
  bool AddWork(uint32_t amount);
  // Something was not stored that later nodes may depend on, so a bound is only an estimate.
  void NoteGuess() {
    if (!arena.has_workspace()) guessed_ = true;
  }
  // After a guess a node's failure proves nothing, so it is charged for, and forgotten.
  bool Forgive();

  // ---- Time and memory. ----

  // Starts the next moment in the buffers' lives.
  bool Tick();
  [[nodiscard]] uint32_t time() const { return time_; }
  Ref NewBuffer(uint32_t bytes, Space space = kPendingSpace);
  // The record of a buffer that awaits planning, or null.
  [[nodiscard]] Buffer* BufferOf(Ref ref) const;
  // The buffer, if it is one, must live until now. Returns its size.
  uint32_t Touch(Ref ref);
  Ref NewState(uint32_t bytes);
  [[nodiscard]] uint32_t state_bytes() const { return state_bytes_; }
  void SkipState(uint32_t bytes) { state_bytes_ = AddBytes(state_bytes_, bytes); }
  // State for a tensor, which each reset sets to its real value of zero.
  bool NewVariable(const Tensor& tensor, Ref& ref);
  // Arena::Allocate, for memory that steps refer to.
  uint8_t* NewTable(uint32_t bytes, uint32_t alignment, bool read_back, Ref& ref);
  // For the model and plan spaces; otherwise null.
  [[nodiscard]] const uint8_t* ConstantAt(Ref ref) const;

  // A plan that is made ahead of time gets a longer search.
  [[nodiscard]] auto planner() const {
#if defined(MIDGE_HOST_TOOLS)
    if (settings.target.compiled) return &PlanBuffersAtLength;
#endif
    return &PlanBuffers;
  }

  // Kept tensors belong to one subgraph.
  MIDGE_NOINLINE void ForgetKept() {
    kept_for = nullptr;
    if (kept != nullptr) kept->output.index = -1;
  }

  // ---- Steps. ----

  bool Emit(NamedKernel kernel, const void* params, const Ref* operands, Node::StepSize size);
  bool EmitCopy(Ref from, Ref to, uint32_t bytes);
  // Runs a step instead of appending it.
  bool Evaluate(Kernel kernel, const void* params, const Ref* operands);

  // Calls a method of the recorder, in a build that has one.
  template <typename Method, typename... Arguments>
  MIDGE_INLINE void Record([[maybe_unused]] Method method,
                           [[maybe_unused]] const Arguments&... arguments) const {
#if defined(MIDGE_HOST_TOOLS)
    if (settings.recorder != nullptr) (settings.recorder->*method)(arguments...);
#endif
  }

  midge_interpreter& interpreter;
  const midge_config& config;
  const Settings& settings;
  Model model;
  Arena arena;
  Prepare decompress = nullptr;
  KeptTensors* kept = nullptr;  // Null where the arena has no room to spare.
  const Node* kept_for = nullptr;

  // Where failures and steps are said to be.
  uint16_t subgraph = Step::kNoNode;
  uint16_t node = Step::kNoNode;

  // Of the next step.
  uint32_t units = 1;
  Pacing pacing = {};
#if defined(MIDGE_HOST_TOOLS)
  uint64_t macs = 0;
#endif

  // The offset of the word that will lead to the next step, and how many come before it.
  uint32_t step_link = offsetof(PlanHeader, first_step);
  uint32_t step_count = 0;
  // The offset of the newest resource variable's record.
  uint32_t variables = 0;
  bool runs_on_reset = false;

 private:
  bool Open();
  bool Conclude();
  bool LowerGraph();
  bool OpenPorts(Scope& graph);
  bool ClosePorts(Scope& graph);
  bool BindPort(Tensor& tensor);
  void WritePort(uint32_t port, const Tensor& tensor);
  void Finish();
  void ResolveRefs();

  bool guessed_ = false;
  uint8_t bound_count_ = 0;
  uint16_t time_ = 0;
  uint32_t reset_link_ = offsetof(PlanHeader, first_reset_step);
  uint32_t state_bytes_ = 0;
  uint32_t work_ = 0;
};

}  // namespace midge
