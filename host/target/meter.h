#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "target/build_cache.h"
#include "target/targets.h"

namespace midge::host {

// What ran between a call of meter_begin() and the next call of meter_end().
struct Region {
  uint64_t instructions = 0;
  uint64_t cycles = 0;  // Modelled; zero if the platform has no cycle model.
};

struct MeteredRun {
  std::vector<Region> regions;
  std::string output;
};

// Runs a firmware under QEMU with the plugin in meter/, which it builds with the host's C compiler.
MeteredRun RunUnderMeter(const Platform& platform, const std::string& elf, const BuildCache& cache,
                         int timeout_seconds);

}  // namespace midge::host
