#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/model_facts.h"

namespace midge::host {

// Each field is set where the target can measure it.
struct Cost {
  std::optional<uint64_t> cycles;  // Modelled.
  std::optional<uint64_t> instructions;
  std::optional<uint64_t> nanoseconds;

  // The best measure that there is.
  uint64_t Amount() const {
    return cycles ? *cycles : instructions ? *instructions : nanoseconds.value_or(0);
  }
};

struct StepRun {
  size_t step = 0;
  Cost cost;
};

// Bytes of stack below the caller, found by painting.
struct StackCurve {
  uint64_t set_up = 0;
  std::vector<uint64_t> steps;  // The deepest run of each; zero for one that never ran.
};

struct Benchmark {
  Cost init;
  Cost invoke;  // A whole invoke with no observer.
  std::optional<uint64_t> stack_bytes;
  std::optional<uint64_t> code_bytes;
  std::vector<StepRun> step_runs;  // From a separate, observed invoke.
  std::vector<Cost> slices;        // From a separate invoke with a budget.
  std::string firmware;            // The ELF file that was measured.
  std::string empty_firmware;      // The one that code_bytes counts from.
  std::optional<StackCurve> stack_curve;
};

struct OperatorCost {
  const NodeFacts* node = nullptr;
  std::string kernel;  // Empty if the node needs no step; several are joined by " + ".
  Cost cost;
  uint64_t macs = 0;
  double share = 0;
  bool fallback = false;  // It is heavy, and ran a portable kernel on a core that has tuned ones.
};

// A row for each node, in the model's order.
std::vector<OperatorCost> CostPerOperator(const ModelFacts& model, const Benchmark& benchmark,
                                          bool has_tuned_kernels);

}  // namespace midge::host
