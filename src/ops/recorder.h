// Lets host tools and tests watch a set-up. It exists only under MIDGE_HOST_TOOLS.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "midge/midge.h"
#include "ops/tensor.h"

namespace midge {

struct RecordedStep {
  int32_t subgraph;
  int32_t node;  // -1 for a step that the runtime added.
  const char* kernel;
  Bytes params;
  // Before planning: those in kPendingSpace and kVaryingSpace give a RecordedBuffer's number.
  const Ref* operands;
  uint32_t operand_count;
  uint32_t units;
  uint64_t macs;
  uint32_t time;  // Its node's place in the order of all nodes, from 1.
  bool runs_on_reset;
};

struct RecordedBuffer {
  uint32_t number;
  uint32_t bytes;
  uint32_t first_time;
  uint32_t last_time;
  Ref place;
};

// Only a set-up that succeeds is recorded whole.
class Recorder {
 public:
  // A node chose this form. A firmware needs `op`'s form of that number.
  virtual void OnForm(const midge_op& /*op*/, uint32_t /*form*/) {}
  // A tensor got its place, which like an operand may be pending. Its shape lasts for the call
  // only.
  virtual void OnTensor(int32_t /*subgraph*/, const Tensor& /*tensor*/) {}
  // A table, a constant computed during set-up, or state was allocated.
  virtual void OnMemory(Ref /*place*/, uint32_t /*bytes*/) {}
  // The steps that run on invoke come in the order of midge_step's index.
  virtual void OnStep(const RecordedStep& /*step*/) {}
  // The step of the first index goes on at the second when its kernel returns kJump.
  virtual void OnJump(uint32_t /*from*/, uint32_t /*to*/) {}
  // A buffer in the activations was asked for, with its size before rounding.
  virtual void OnNewBuffer(uint32_t /*number*/, uint32_t /*bytes*/) {}
  // The node lets `output` overlap `input`, both pending, whether or not the plan will.
  virtual void OnOverlap(Ref /*output*/, Ref /*input*/, uint32_t /*lead*/) {}
  // After planning, for each buffer.
  virtual void OnBuffer(const RecordedBuffer& /*buffer*/) {}

 protected:
  ~Recorder() = default;
};

}  // namespace midge
