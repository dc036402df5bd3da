// What a model's flash is spent on.
#pragma once

#include <array>
#include <cstdint>

#include "analysis/prepared_model.h"
#include "run/benchmark.h"
#include "target/targets.h"

namespace midge::host {

// The first four add up to model_bytes, and the others to code_bytes.
enum FlashPart : uint8_t {
  kWeightsPart,
  kQuantizationPart,
  kNamesPart,
  kStructurePart,
  kPlanPart,
  kKernelsPart,
  kOperatorSetUpPart,
  kRuntimePart,
  kCLibraryPart,
  kFlashPartCount
};

using FlashParts = std::array<uint64_t, kFlashPartCount>;

// The host has no code to measure, but for a compiled model's plan.
FlashParts BreakDownFlash(const Platform& platform, const PreparedModel& model,
                          const Benchmark& benchmark);

}  // namespace midge::host
