// A device's trace, held against the host's for the same input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/prepared_model.h"
#include "compare/trace_log.h"
#include "run/feed.h"

namespace midge::host {

struct TraceRow {
  enum Verdict {
    kEqual,
    kClose,  // Floats with other checksums, whose least, greatest and mean values agree.
    kDiffers,
    kAbsent  // From the log.
  };

  TracedTensor host;
  std::optional<TracedTensor> device;
  const NodeFacts* node = nullptr;  // Null for an input.
  Verdict verdict = kAbsent;
  // No checksum tells an error's size, but the largest error is at least this, in stored units.
  double least_error = 0;
};

struct InvokeComparison {
  // Null if there is none.
  const TraceRow* FirstDifference() const;
  bool Agrees() const;

  size_t number = 0;  // In the log, from 0.
  std::vector<TraceRow> rows;
  bool other_model = false;  // The device's file has another CRC.
  size_t lost_lines = 0;
  bool ended = false;
  int32_t status = 0;  // The device's midge_code.
};

struct TraceComparison {
  bool Agrees() const;

  std::vector<InvokeComparison> invokes;  // One for each step of the feed.
  size_t logged_invokes = 0;
  size_t damaged_lines = 0;
};

struct TraceOptions {
  std::string path;
  std::optional<size_t> first_invoke;  // By default, the first whose start is in the log.
  double float_tolerance = 0;
};

// The model must have had a checked set-up.
TraceComparison CompareTrace(PreparedModel& model, const Feed& feed, const TraceOptions& options);

}  // namespace midge::host
