#include "compare/trace_comparison.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>

#include "compare/values.h"
#include "formats/serial_log.h"
#include "midge/checked.h"
#include "model/types.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

using Place = std::pair<int32_t, int32_t>;  // A subgraph, and a node or tensor in it.

// The device's own code prints it, so the two cannot drift apart.
TraceLog TraceOnHost(PreparedModel& model, const Feed& feed) {
  std::string text;
  const auto append = [](void* context, const char* line) {
    static_cast<std::string*>(context)->append(line).append("\n");
  };
  model.Require(midge_trace(model.interpreter(), append, &text));
  RunOnHost(model, feed);
  model.Require(midge_trace(model.interpreter(), nullptr, nullptr));
  return ReadTraceLog(text, model.name());
}

void Judge(TraceRow& row, double float_tolerance) {
  const TracedTensor &host = row.host, &device = *row.device;
  const bool alike = host.type == device.type && host.bytes == device.bytes;
  row.verdict = alike && host.crc == device.crc ? TraceRow::kEqual : TraceRow::kDiffers;
  if (!alike || row.verdict == TraceRow::kEqual) return;

  const double count = std::max(8.0 * host.bytes / BitsOf(static_cast<Type>(host.type)), 1.0);
  row.least_error =
      std::max({ErrorBetween(host.min, device.min), ErrorBetween(host.max, device.max),
                ErrorBetween(host.sum, device.sum) / count});
  const double size = std::max(std::abs(host.min), std::abs(host.max));
  if (host.type == MIDGE_FLOAT32 && float_tolerance > 0 && std::isfinite(host.sum) &&
      row.least_error <= float_tolerance * size) {
    row.verdict = TraceRow::kClose;
  }
}

std::vector<TraceRow> PairLines(const TracedInvoke& host, const TracedInvoke& device) {
  std::vector<TraceRow> rows;
  rows.reserve(host.tensors.size());
  for (const TracedTensor& tensor : host.tensors) rows.push_back({tensor, {}});
  const auto place_of = [](const TracedTensor& line) { return Place(line.subgraph, line.tensor); };

  // Numbers survive lost lines, but a compiled model may leave tensors out and number the rest.
  const bool same_numbers =
      std::all_of(device.tensors.begin(), device.tensors.end(), [&](const TracedTensor& line) {
        const auto number = static_cast<size_t>(line.number);
        return number < rows.size() && place_of(rows[number].host) == place_of(line);
      });
  std::map<Place, std::deque<size_t>> turns;
  for (size_t row = 0; row < rows.size(); ++row) turns[place_of(rows[row].host)].push_back(row);
  for (const TracedTensor& line : device.tensors) {
    std::deque<size_t>& waiting = turns[place_of(line)];
    if (waiting.empty()) continue;
    rows[same_numbers ? static_cast<size_t>(line.number) : waiting.front()].device = line;
    waiting.pop_front();
  }
  return rows;
}

InvokeComparison CompareInvoke(const ModelFacts& model, const TracedInvoke& host,
                               const TracedInvoke& device, double float_tolerance) {
  std::map<Place, const NodeFacts*> nodes;
  for (const NodeFacts& node : model.nodes) nodes[{node.subgraph, node.index}] = &node;
  InvokeComparison comparison;
  comparison.rows = PairLines(host, device);
  for (TraceRow& row : comparison.rows) {
    row.node = nodes[{row.host.subgraph, row.host.node}];
    if (row.device) Judge(row, float_tolerance);
  }
  comparison.other_model = device.model_crc != 0 && device.model_crc != host.model_crc;
  comparison.lost_lines = device.LostLines();
  comparison.ended = device.line_count.has_value();
  comparison.status = device.status;
  return comparison;
}

}  // namespace

const TraceRow* InvokeComparison::FirstDifference() const {
  const auto found = std::find_if(rows.begin(), rows.end(), [](const TraceRow& row) {
    return row.verdict == TraceRow::kDiffers;
  });
  return found != rows.end() ? &*found : nullptr;
}

bool InvokeComparison::Agrees() const {
  const bool any_compared =
      std::any_of(rows.begin(), rows.end(), [](const TraceRow& row) { return row.device; });
  return any_compared && !FirstDifference() && !other_model && lost_lines == 0 && ended &&
         status == MIDGE_OK;
}

bool TraceComparison::Agrees() const {
  return std::all_of(invokes.begin(), invokes.end(), std::mem_fn(&InvokeComparison::Agrees));
}

TraceComparison CompareTrace(PreparedModel& model, const Feed& feed, const TraceOptions& options) {
  const TraceLog log = ReadTraceLog(PlainLog(ReadFile(options.path)), options.path);
  if (log.invokes.empty() && log.damaged_lines != 0) {
    Fail(
        "{} holds {} of a trace, all damaged. Log again with no line wrapping, or at a lower baud "
        "rate.",
        options.path, Counted(log.damaged_lines, "line"));
  }
  if (log.invokes.empty()) {
    Fail(
        "{} holds no trace. Call midge_setup_checked and midge_trace before the invoke, and log "
        "what it prints.",
        options.path);
  }
  const bool skips_tail = !log.invokes[0].has_start && log.invokes.size() > 1;
  const size_t first = options.first_invoke.value_or(skips_tail ? 1 : 0);
  if (first + feed.steps > log.invokes.size()) {
    Fail(
        "{} holds {}, too few for {} of input from invoke {} on. Give a longer log, or fewer "
        "steps.",
        options.path, Counted(log.invokes.size(), "invoke"), Counted(feed.steps, "step"), first);
  }

  const TraceLog host = TraceOnHost(model, feed);
  TraceComparison comparison = {{}, log.invokes.size(), log.damaged_lines};
  for (size_t step = 0; step < feed.steps; ++step) {
    comparison.invokes.push_back(CompareInvoke(model.facts(), host.invokes.at(step),
                                               log.invokes[first + step], options.float_tolerance));
    comparison.invokes.back().number = first + step;
  }
  return comparison;
}

}  // namespace midge::host
