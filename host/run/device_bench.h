#pragma once

#include <string_view>

#include "run/benchmark.h"
#include "run/device_program.h"

namespace midge::host {

// `inputs` holds one step, or is empty for a made-up one.
Benchmark BenchOnDevice(const Platform& platform, const DeviceOptions& options,
                        const PreparedModel& model, std::string_view inputs,
                        bool with_stack_curve = false);

}  // namespace midge::host
