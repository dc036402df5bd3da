#include "analysis/peak.h"

#include <algorithm>
#include <functional>
#include <map>

namespace midge::host {
namespace {

// For the time of each step, the sum of the buffers that live then, and that time; largest first.
std::vector<std::pair<size_t, uint32_t>> SumsByTime(const ModelFacts& model) {
  std::map<uint64_t, size_t> changes = {{0, 0}};
  for (const StepFacts& step : model.steps) changes[step.time];
  for (const BufferFacts& buffer : model.buffers) {
    changes[buffer.first_time] += buffer.bytes;
    changes[uint64_t{buffer.last_time} + 1] -= buffer.bytes;
  }
  std::vector<std::pair<size_t, uint32_t>> sums;
  sums.reserve(changes.size());
  size_t sum = 0;
  for (const auto& [time, change] : changes) sums.emplace_back(sum += change, time);
  std::sort(sums.begin(), sums.end(), std::greater());
  return sums;
}

Peak At(const ModelFacts& model, uint32_t time) {
  Peak peak;
  peak.time = time;
  for (const BufferFacts& buffer : model.buffers) {
    if (peak.Holds(buffer)) peak.buffers.push_back(&buffer);
  }
  auto& buffers = peak.buffers;
  std::stable_sort(buffers.begin(), buffers.end(),
                   [](auto* a, auto* b) { return a->offset < b->offset; });
  size_t covered = 0;
  for (const BufferFacts* buffer : buffers) {
    const size_t end = std::max(covered, buffer->offset + buffer->bytes);
    peak.bytes += end - std::max(covered, buffer->offset);
    covered = end;
  }
  std::stable_sort(buffers.begin(), buffers.end(),
                   [](auto* a, auto* b) { return a->bytes > b->bytes; });
  for (const StepFacts& step : model.steps) {
    if (step.time == time && step.node != StepFacts::kNoNode) peak.node = &model.nodes[step.node];
  }
  return peak;
}

}  // namespace

Peak FindPeak(const ModelFacts& model) {
  // Each try visits every buffer, so a vast graph gets the best of the likeliest.
  size_t tries = 256;
  Peak best;
  for (const auto& [sum, time] : SumsByTime(model)) {
    if (sum <= best.bytes || tries-- == 0) break;
    Peak candidate = At(model, time);
    if (candidate.bytes > best.bytes) best = std::move(candidate);
  }
  return best;
}

}  // namespace midge::host
