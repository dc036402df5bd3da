// A compiled model: the interpreter's own plan format, made ready to lie in flash.
#pragma once

#include <string>
#include <vector>

#include "compiler/image_checks.h"
#include "compiler/lowered.h"
#include "ops/plan_layout.h"

namespace midge::host {

struct ImageStep {
  uint32_t offset;  // In the plan.
  Step step;
  std::vector<Ref> operands;
  std::vector<uint32_t> params;  // At least one word.
  uint64_t macs;
  uint32_t time;  // As its buffers count it.
};

struct ImageKernel {
  std::string name;
  Kernel function;
};

// The plan is, in this order: header, ports, shapes, regions if any, steps, reset steps, the
// map if it is checked, kernels. Every constant that a step reads is in `weights`, which is the
// model's space.
struct Image {
  bool checked() const { return checks.checker_bytes != 0; }
  // What no other model may share.
  size_t lasting_bytes() const { return size_t{checks.checker_bytes} + header.state_bytes; }
  size_t ram_bytes() const { return lasting_bytes() + header.activation_bytes; }
  // As it lies in the host's memory.
  std::vector<uint64_t> Plan() const;

  Isa isa = Isa::kPortable;
  PlanHeader header;
  std::vector<Port> ports;
  std::vector<int32_t> shapes;  // Each a rank, then its sizes.
  RegionTable regions;
  std::vector<ImageStep> steps;
  std::vector<ImageStep> reset_steps;
  std::vector<ImageKernel> kernels;
  std::string weights;
  std::vector<RecordedBuffer> buffers;
  ImageChecks checks;
};

// `origins` gives the original node for each of the main graph's; it is empty if they are the same.
Image MakeImage(const Lowered& lowered, const std::vector<int32_t>& origins);

}  // namespace midge::host
