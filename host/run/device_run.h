#pragma once

#include <string>
#include <vector>

#include "run/device_program.h"
#include "run/feed.h"

namespace midge::host {

// Returns, for each step, each output in turn. The firmware links only the model's operators.
std::string RunOnDevice(const Platform& platform, const DeviceOptions& options,
                        const PreparedModel& model, const Feed& feed);

// The same for each feed, each from a fresh set-up.
std::vector<std::string> RunEachOnDevice(const Platform& platform, const DeviceOptions& options,
                                         const PreparedModel& model,
                                         const std::vector<Feed>& feeds);

struct Job {
  const PreparedModel* model;
  const Feed* feed;
  uint32_t stack_limit = 0;  // An invoke that uses more fails the job. Zero for none.
  uint32_t shortfall = 0;    // Set-up must refuse an arena that much smaller, and name the size.
};

struct JobResult {
  std::string outputs;
  std::string error;  // Empty after success.
};

// Runs many models of one mode on one firmware. One job's failure spares the rest.
std::vector<JobResult> RunBatchOnDevice(const Platform& platform, const DeviceOptions& options,
                                        const std::vector<Job>& jobs);

}  // namespace midge::host
