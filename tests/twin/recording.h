// What a set-up decided: its steps, the extent of every buffer, and the overlaps it allows.
#pragma once

#include "midge/midge.h"
#include "ops/recorder.h"
#include "twin/harness.h"

namespace twin {

enum class Role : uint8_t {
  kInput,  // Constants and tables too.
  kOutput,
  kUpdated,  // Only partly written: state, or an output of varying size.
  kScratch,
};

// A whole buffer, as one node uses it.
struct Region {
  midge::Ref name;  // As the recorder gave it, so a buffer's number for an activation.
  midge::Ref place;
  uint32_t bytes;
  uint32_t alignment;  // The least that a kernel is promised.
  Role role;
};

class Recording final : public midge::Recorder {
 public:
  struct Step {
    const char* kernel;
    int32_t subgraph;
    int32_t node;
    uint32_t time;
    uint32_t first_operand;
    bool jumps;
  };
  struct Overlap {
    midge::Ref output;
    midge::Ref input;
    uint32_t lead;
  };
  static constexpr uint32_t kMaxSteps = 1024;

  // Forgets the last set-up, and notes where the constants of the next one's model lie.
  void Start(midge::Reader model);

  [[nodiscard]] const List<Step, kMaxSteps>& steps() const { return steps_; }
  [[nodiscard]] const List<Overlap, kMaxSteps>& overlaps() const { return overlaps_; }

  // Finds the buffer that holds a step's operand. It fails for one that is absent, or that lies in
  // the model outside any tensor.
  bool FindRegion(const Step& step, uint32_t operand, Region& region) const;

  void OnTensor(int32_t subgraph, const midge::Tensor& tensor) override;
  void OnMemory(midge::Ref place, uint32_t bytes) override;
  void OnStep(const midge::RecordedStep& step) override;
  void OnJump(uint32_t from, uint32_t to) override;
  void OnNewBuffer(uint32_t number, uint32_t bytes) override;
  void OnOverlap(midge::Ref output, midge::Ref input, uint32_t lead) override;
  void OnBuffer(const midge::RecordedBuffer& buffer) override;

 private:
  struct Extent {
    midge::Ref start;
    uint32_t bytes;
    uint32_t alignment;
  };

  [[nodiscard]] const Extent* FindExtent(midge::Ref ref) const;

  List<Step, kMaxSteps> steps_;
  List<midge::Ref, 8 * kMaxSteps> operands_;
  List<Extent, 8 * kMaxSteps> extents_;
  List<Overlap, kMaxSteps> overlaps_;
  List<midge::RecordedBuffer, 2 * kMaxSteps> buffers_;
};

}  // namespace twin
