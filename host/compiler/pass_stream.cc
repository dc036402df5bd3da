// Chooses which chains to stream. The graph is cut into single nodes and segments so that none
// needs more than a given peak, with the fewest steps; each peak from the plain plan's down gives a
// version.
#include <algorithm>
#include <set>
#include <utility>

#include "compiler/passes.h"
#include "compiler/row_schedule.h"

namespace midge::host {
namespace {

constexpr size_t kLongestSegment = 16;
constexpr int32_t kBandCounts[] = {2, 3, 4, 6, 8, 12, 16, 32, 128};
constexpr size_t kVersions = 16;
constexpr size_t kMostSteps = 8000;

struct Piece {
  Segment segment;  // A band of 0 leaves a single node as it is.
  StreamCost cost;
};

// What the plain plan holds while each node runs. With no control flow, node k runs at time k + 1.
class Occupancy {
 public:
  Occupancy(const Graph& graph, const Lowered& lowered)
      : graph_(graph), lowered_(lowered), scratch_(graph.nodes.size()) {
    std::set<uint32_t> of_tensors;
    for (const auto& [id, tensor] : lowered.tensors) of_tensors.insert(BufferOf(id));
    for (const RecordedBuffer& buffer : lowered.buffers) {
      if (!of_tensors.count(buffer.number) && buffer.first_time != 0 &&
          buffer.first_time <= scratch_.size()) {
        scratch_[buffer.first_time - 1] += buffer.bytes;
      }
    }
  }

  Piece Plain(size_t place) const {
    const size_t time = place + 1;
    size_t bytes = 0, saved = 0;
    for (const RecordedBuffer& buffer : lowered_.buffers) {
      if (buffer.first_time <= time && time <= buffer.last_time) bytes += buffer.bytes;
    }
    for (const Lowered::Overlap& overlap : lowered_.overlaps) {
      const RecordedBuffer& output = lowered_.buffers[overlap.output];
      const RecordedBuffer& input = lowered_.buffers[overlap.input];
      if (output.first_time != time || input.last_time != time || overlap.lead >= output.bytes)
        continue;
      saved = std::max<size_t>(saved, std::min(input.bytes, output.bytes - overlap.lead));
    }
    return {{place, place, 0}, {bytes - saved, 1}};
  }

  Piece Streamed(const Segment& segment) const {
    std::set<uint32_t> on_tapes;
    for (const TensorId id : StreamedTensors(graph_, segment)) on_tapes.insert(BufferOf(id));
    Piece piece = {segment, CostOfStreaming(graph_, segment, scratch_)};
    for (const RecordedBuffer& buffer : lowered_.buffers) {
      const bool passes_by = buffer.first_time <= segment.first && buffer.last_time > segment.first;
      if (passes_by && !on_tapes.count(buffer.number)) piece.cost.peak_bytes += buffer.bytes;
    }
    return piece;
  }

 private:
  uint32_t BufferOf(TensorId id) const {
    const Lowered::RecordedTensor* tensor = lowered_.FindTensor(id);
    return tensor != nullptr && SpaceOf(tensor->ref) >= kVaryingSpace ? OffsetOf(tensor->ref)
                                                                      : UINT32_MAX;
  }

  const Graph& graph_;
  const Lowered& lowered_;
  std::vector<size_t> scratch_;
};

// In order of their first node.
std::vector<Piece> Pieces(const Graph& graph, const Occupancy& occupancy) {
  std::vector<Piece> plain, pieces;
  for (size_t place = 0; place < graph.nodes.size(); ++place)
    plain.push_back(occupancy.Plain(place));
  for (size_t first = 0; first < graph.nodes.size(); ++first) {
    pieces.push_back(plain[first]);
    size_t plain_peak = 0;

    for (size_t last = first; last < std::min(graph.nodes.size(), first + kLongestSegment) &&
                              CanStream(graph, graph.nodes[last]);
         ++last) {
      plain_peak = std::max(plain_peak, plain[last].cost.peak_bytes);
      const int32_t height = graph[graph.nodes[first].outputs[0]].shape[1];
      int32_t previous_band = height;
      for (const int32_t bands : kBandCounts) {
        const int32_t band = (height + bands - 1) / bands;
        if (band == std::exchange(previous_band, band)) continue;
        const Piece piece = occupancy.Streamed({first, last, band});
        if (piece.cost.peak_bytes < plain_peak) pieces.push_back(piece);
      }
    }
  }
  return pieces;
}

size_t LowestPeak(const std::vector<Piece>& pieces, size_t nodes) {
  std::vector<size_t> lowest(nodes + 1, SIZE_MAX);
  lowest[0] = 0;
  for (const auto& [segment, cost] : pieces) {
    size_t& after = lowest[segment.last + 1];
    after = std::min(after, std::max(lowest[segment.first], cost.peak_bytes));
  }
  return lowest[nodes];
}

// The peak is at least the lowest.
std::vector<const Piece*> FewestSteps(const std::vector<Piece>& pieces, size_t nodes, size_t peak) {
  std::vector<size_t> steps(nodes + 1, SIZE_MAX);
  std::vector<const Piece*> ending(nodes + 1);
  steps[0] = 0;
  for (const Piece& piece : pieces) {
    const size_t before = steps[piece.segment.first], after = piece.segment.last + 1;
    if (piece.cost.peak_bytes > peak || before == SIZE_MAX ||
        before + piece.cost.steps >= steps[after])
      continue;
    steps[after] = before + piece.cost.steps;
    ending[after] = &piece;
  }
  std::vector<const Piece*> cut;
  for (size_t end = nodes; end != 0; end = cut.front()->segment.first)
    cut.insert(cut.begin(), ending[end]);
  return cut;
}

Graph Apply(const Graph& graph, const std::vector<const Piece*>& cut) {
  Graph result = graph;
  result.nodes.clear();
  for (const Piece* piece : cut) {
    const Segment& segment = piece->segment;
    const std::vector<GraphNode> nodes = segment.band == 0 ? std::vector{graph.nodes[segment.first]}
                                                           : Stream(graph, segment, result);
    result.nodes.insert(result.nodes.end(), nodes.begin(), nodes.end());
  }
  return result;
}

}  // namespace

std::vector<Graph> Streamings(const Graph& graph, const Lowered& lowered, size_t most_nodes) {
  const auto has_subgraph = [](const GraphNode& node) {
    return node.Is(BuiltinCode::IF) || node.Is(BuiltinCode::WHILE) ||
           node.Is(BuiltinCode::CALL_ONCE);
  };
  if (std::any_of(graph.nodes.begin(), graph.nodes.end(), has_subgraph)) return {};

  const size_t nodes = graph.nodes.size();
  const std::vector<Piece> pieces = Pieces(graph, Occupancy(graph, lowered));
  const size_t lowest = LowestPeak(pieces, nodes);
  std::vector<const Piece*> previous = FewestSteps(pieces, nodes, SIZE_MAX);
  size_t plain = 0;
  for (const Piece* piece : previous) plain = std::max(plain, piece->cost.peak_bytes);

  std::vector<Graph> graphs;
  for (size_t rest = kVersions; rest-- != 0;) {
    // The peaks crowd towards the lowest, where a few bytes decide.
    const size_t peak = lowest + (plain - lowest) * rest * rest / (kVersions * kVersions);
    const std::vector<const Piece*> cut = FewestSteps(pieces, nodes, peak);
    size_t steps = 0;
    for (const Piece* piece : cut) steps += piece->cost.steps;
    if (steps > std::min<size_t>(most_nodes, kMostSteps)) break;
    if (cut != previous) graphs.push_back(Apply(graph, cut));
    previous = cut;
  }
  return graphs;
}

}  // namespace midge::host
