// One set-up of a file on the host, with all that the recorder saw of it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/host_set_up.h"
#include "midge/midge.h"
#include "model/model.h"
#include "ops/recorder.h"
#include "ops/settings.h"

namespace midge::host {

struct LoweringOptions {
  Settings settings;
  uint32_t max_loop_turns = 0;
  bool accept_custom = false;
  bool checked = false;
};

class Lowered final : private Recorder {
 public:
  struct RecordedTensor {
    std::vector<int32_t> shape;
    Ref ref;
  };
  struct StepRecord {
    std::string kernel;
    std::string params;
    uint64_t macs;
    uint32_t time;
    int64_t jump_target = -1;
  };
  struct Overlap {
    uint32_t output;
    uint32_t input;
    uint32_t lead;
  };

  // Throws a Failure with the library's sentence.
  Lowered(std::string_view file, const LoweringOptions& options);
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;

  std::string_view file() const { return file_.view(); }
  Model model() const { return ModelIn(file()); }
  midge_interpreter& interpreter() { return interpreter_; }
  const midge_interpreter& interpreter() const { return interpreter_; }
  // The state and the activations: all the RAM that the plan needs once it lies in flash.
  size_t ram_bytes() const;

  // A tensor of the main graph that is no plain constant, or null.
  const RecordedTensor* FindTensor(int32_t index) const;
  // Null unless the place is in the model or the plan.
  const char* ConstantAt(Ref ref) const;

  std::vector<StepRecord> steps;
  std::vector<StepRecord> reset_steps;
  std::vector<RecordedBuffer> buffers;
  std::vector<Overlap> overlaps;
  std::map<Ref, uint32_t> tables;  // Their sizes.
  std::map<int32_t, RecordedTensor> tensors;

 private:
  void OnTensor(int32_t subgraph, const Tensor& tensor) override;
  void OnMemory(Ref place, uint32_t bytes) override;
  void OnStep(const RecordedStep& step) override;
  void OnJump(uint32_t from, uint32_t to) override;
  void OnOverlap(Ref output, Ref input, uint32_t lead) override;
  void OnBuffer(const RecordedBuffer& buffer) override;

  AlignedBytes file_;
  AlignedBytes arena_;
  midge_interpreter interpreter_ = {};
};

}  // namespace midge::host
