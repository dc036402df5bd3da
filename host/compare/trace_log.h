// The lines that midge_trace prints, picked out of a serial log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

struct TracedTensor {
  int64_t number = 0;  // Counts an invoke's tensor lines from 0.
  int32_t subgraph = 0;
  int32_t node = 0;  // -1 for an input.
  int32_t tensor = 0;
  int32_t type = 0;  // A midge_type.
  uint32_t bytes = 0;
  uint32_t crc = 0;
  // Of the stored elements.
  float min = 0;
  float max = 0;
  float sum = 0;
};

struct TracedInvoke {
  // The tensor lines that it must have had, but that the log lacks.
  size_t LostLines() const;

  uint32_t model_crc = 0;  // Zero if the device did not know it, or the line was lost.
  bool has_start = false;  // Its first line, or its first tensor's, is in the log.
  std::vector<TracedTensor> tensors;
  // From its last line, if the log has that.
  std::optional<int64_t> line_count;
  int32_t status = 0;  // A midge_code.
};

struct TraceLog {
  std::vector<TracedInvoke> invokes;
  size_t damaged_lines = 0;
};

// Passes over all other text. Fails, naming `name`, on a trace of a later format.
TraceLog ReadTraceLog(std::string_view text, const std::string& name);

}  // namespace midge::host
