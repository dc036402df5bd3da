// What a device measured of its stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace midge::host {

struct StackDepth {
  uint32_t index;  // The step's, or the sample's.
  uint32_t bytes;
  int32_t subgraph;  // Both are -1 outside a node.
  int32_t node;
};

struct MeasuredStack {
  size_t size = 0;
  size_t used = 0;
  std::vector<StackDepth> steps;
  std::vector<StackDepth> samples;
};

// The last whole output of midge_stack_print in a serial log, which may hold anything else too.
MeasuredStack ReadMeasuredStack(std::string_view serial_log);

}  // namespace midge::host
