#include "compiler/row_schedule.h"

#include <algorithm>

#include "compiler/evaluate.h"
#include "compiler/internal_ops.h"
#include "compiler/layers.h"
#include "ops/matrix/window.h"

namespace midge::host {
namespace {

// Rows of a segment's input leave in this many goes, since each moves the rest.
constexpr int32_t kInputDrops = 8;

struct Rows {
  int32_t begin = 0;
  int32_t end = 0;
  int32_t count() const { return end - begin; }
};

bool IsImage(const GraphTensor& tensor) { return tensor.shape.size() == 4 && tensor.shape[0] == 1; }
int32_t HeightOf(const GraphTensor& tensor) {
  return tensor.shape.size() < 3 ? 1 : tensor.shape[tensor.shape.size() - 3];
}
bool HasWindow(const GraphNode& node) { return IsConvolution(node) || IsPool(node); }

// The other inputs are weights, or are the same for every row.
bool IsReadByRows(const Graph& graph, const GraphNode& node, size_t position) {
  return HasWindow(node) ? position == 0 : HeightOf(graph[node.inputs[position]]) > 1;
}

class Scheduler {
 public:
  // With no `result` it only counts.
  Scheduler(const Graph& graph, const Segment& segment, Graph* result)
      : graph_(graph), band_(segment.band), result_(result) {
    for (size_t place = segment.first; place <= segment.last; ++place) {
      const GraphNode& node = graph.nodes[place];
      Layer& layer = layers_.emplace_back(Layer{&node, place, {1, 1, 0, 0}, {}, 0, true});
      if (HasWindow(node)) layer.window = WindowOf(graph, node, 0);
      for (size_t position = 0; position < node.inputs.size(); ++position) {
        if (!IsReadByRows(graph, node, position)) continue;
        const TensorId id = node.inputs[position];
        layer.positions.push_back(position);
        const Tape& tape =
            tapes_.emplace(id, Tape{id, {0, HeightOf(graph[id])}, true}).first->second;
        layer.is_source = layer.is_source && tape.is_input;
      }
      tapes_.emplace(node.outputs[0], Tape{kNoTensor, {}, false});
    }
    for (auto& [id, tape] : tapes_) {
      const std::vector<size_t> readers = graph.Readers(id);
      tape.stays_whole = graph.IsOutput(id) || readers.empty() || readers.back() > segment.last;
    }
  }

  StreamCost Run(const std::vector<size_t>& scratch) {
    while (Layer* layer = Next()) {
      RunBand(*layer, scratch.empty() ? 0 : scratch[layer->place]);
      for (const size_t position : layer->positions)
        DropUnneeded(layer->node->inputs[position], *layer);
    }
    return cost_;
  }

  std::vector<GraphNode> nodes;

 private:
  struct Tape {
    TensorId holder;
    Rows rows;
    bool is_input;
    bool stays_whole = false;
  };

  struct Layer {
    const GraphNode* node;
    size_t place;
    WindowSpan window;
    std::vector<size_t> positions;  // Of the inputs that it reads by rows.
    int32_t done;
    bool is_source;
  };

  int32_t OutputHeight(const Layer& layer) const {
    return HeightOf(graph_[layer.node->outputs[0]]);
  }
  size_t BytesOf(TensorId id, Rows rows) const {
    return graph_[id].bytes() / static_cast<size_t>(HeightOf(graph_[id])) *
           static_cast<size_t>(rows.count());
  }

  // The input rows under a band of the output, the padding included.
  static Rows Reach(const Layer& layer, Rows band) {
    const WindowSpan& window = layer.window;
    return {band.begin * window.stride - window.before,
            (band.end - 1) * window.stride - window.before + window.span};
  }

  Rows Needed(const Layer& layer, Rows band) const {
    const Rows reach = Reach(layer, band);
    const int32_t height = HeightOf(graph_[layer.node->inputs[layer.positions[0]]]);
    return {std::max(reach.begin, 0), std::min(reach.end, height)};
  }

  // A whole band, or as much of one as the tapes have the rows for.
  Rows NextBand(const Layer& layer) const {
    int32_t available = INT32_MAX;
    for (const size_t position : layer.positions) {
      available = std::min(available, tapes_.at(layer.node->inputs[position]).rows.end);
    }
    const int32_t limit = std::min(layer.done + band_, OutputHeight(layer));
    Rows band = {layer.done, layer.done};
    while (band.end < limit && Needed(layer, {band.begin, band.end + 1}).end <= available)
      ++band.end;
    return band;
  }

  // The last layer that can run goes first, which keeps the tapes short. The sources always can,
  // and take turns.
  Layer* Next() {
    Layer* source = nullptr;
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
      if (NextBand(*layer).count() == 0) continue;
      if (!layer->is_source) return &*layer;
      if (source == nullptr || int64_t{layer->done} * OutputHeight(*source) <=
                                   int64_t{source->done} * OutputHeight(*layer)) {
        source = &*layer;
      }
    }
    return source;
  }

  // The tensor itself, once all its rows are in one place.
  TensorId NewHolder(TensorId id, Rows rows) {
    if (result_ == nullptr || rows.count() == HeightOf(graph_[id])) return id;
    Sizes shape = graph_[id].shape;
    shape[1] = rows.count();
    return result_->Add(graph_[id].WithShape(shape));
  }

  void Emit(GraphNode node, const Layer& layer) {
    node.origin = layer.node->origin;
    nodes.push_back(std::move(node));
  }

  TensorId Splice(TensorId id, Rows rows, TensorId appended, const Layer& layer) {
    const Tape& tape = tapes_.at(id);
    const TensorId holder = NewHolder(id, rows);
    ++cost_.steps;
    if (result_ != nullptr) {
      Emit(SpliceNode(tape.holder, BytesOf(id, {tape.rows.begin, rows.begin}), appended, holder),
           layer);
    }
    return holder;
  }

  void RunBand(Layer& layer, size_t scratch) {
    const Rows band = NextBand(layer), reach = Reach(layer, band), needed = Needed(layer, band);
    const TensorId output = layer.node->outputs[0];
    size_t bytes = scratch + BytesOf(output, band);
    for (const auto& [id, tape] : tapes_) bytes += BytesOf(id, tape.rows);

    std::vector<TensorId> inputs = layer.node->inputs;
    for (const size_t position : layer.positions) {
      const TensorId id = inputs[position];
      const Tape& tape = tapes_.at(id);
      // Spare rows do no harm while they are too few for another window.
      const bool exact =
          tape.rows.begin == needed.begin && tape.rows.end - needed.end < layer.window.stride;
      inputs[position] = exact ? tape.holder : Splice(id, needed, kNoTensor, layer);
      bytes += exact ? 0 : BytesOf(id, needed);
    }
    cost_.peak_bytes = std::max(cost_.peak_bytes, bytes);
    ++cost_.steps;

    const TensorId piece = NewHolder(output, band);
    if (result_ != nullptr) {
      GraphNode node = *layer.node;
      if (HasWindow(node)) {
        SetPadding(node, {0, 0, needed.begin - reach.begin, reach.end - needed.end},
                   WindowOf(graph_, node, 1));
      }
      node.inputs = inputs;
      node.outputs = {piece};
      Emit(std::move(node), layer);
    }

    Tape& tape = tapes_.at(output);
    const bool empty = tape.rows.count() == 0;
    const Rows rows = {empty ? band.begin : tape.rows.begin, band.end};
    tape.holder = empty ? piece : Splice(output, rows, piece, layer);
    tape.rows = rows;
    layer.done = band.end;
  }

  void DropUnneeded(TensorId id, const Layer& cause) {
    Tape& tape = tapes_.at(id);
    if (tape.stays_whole) return;
    int32_t first = tape.rows.end;
    for (const Layer& layer : layers_) {
      const auto reads = [&](size_t position) { return layer.node->inputs[position] == id; };
      if (layer.done < OutputHeight(layer) &&
          std::any_of(layer.positions.begin(), layer.positions.end(), reads)) {
        first = std::min(first, Needed(layer, {layer.done, layer.done + 1}).begin);
      }
    }
    const Rows rows = {first, tape.rows.end};
    const int32_t least = tape.is_input ? std::max(HeightOf(graph_[id]) / kInputDrops, 1) : 1;
    if (rows.count() != 0 && first - tape.rows.begin < least) return;
    if (rows.count() != 0) tape.holder = Splice(id, rows, kNoTensor, cause);
    tape.rows = rows;
  }

  const Graph& graph_;
  int32_t band_;
  Graph* result_;
  std::vector<Layer> layers_;
  std::map<TensorId, Tape> tapes_;
  StreamCost cost_;
};

}  // namespace

bool CanStream(const Graph& graph, const GraphNode& node) {
  const bool joins = node.Is(BuiltinCode::CONCATENATION) && node.inputs.size() > 1;
  if (!(HasWindow(node) || IsElementwise(node) || joins) || !graph.IsPure(node)) return false;
  const GraphTensor& output = graph[node.outputs[0]];
  if (!IsImage(output) || HeightOf(output) == 1 || output.count() == 0 || output.scales.size() > 1)
    return false;
  for (size_t position = 0; position < node.inputs.size(); ++position) {
    if (node.inputs[position] == kNoTensor) continue;
    const GraphTensor& input = graph[node.inputs[position]];
    if (!IsReadByRows(graph, node, position)) {
      if (joins || !input.constant()) return false;
    } else if (!IsImage(input) || input.constant() || input.count() == 0 ||
               input.scales.size() > 1 || BitsOf(input.type) < 8 ||
               (!HasWindow(node) && HeightOf(input) != HeightOf(output))) {
      return false;
    }
  }
  if (!HasWindow(node)) return true;
  // A float layer with quantised weights rounds its input by the whole image's largest value.
  const Type filter_type = graph[node.inputs[IsConvolution(node) ? 1 : 0]].type;
  if (output.type == Type::kFloat32 && filter_type != Type::kFloat32) return false;
  // Every band must reach at least one row that is not padding.
  const WindowSpan height = WindowOf(graph, node, 0), width = WindowOf(graph, node, 1);
  return std::max(height.before, height.after) < height.span &&
         std::max({height.span, width.before, width.after}) <= kMaxExplicitPadding;
}

StreamCost CostOfStreaming(const Graph& graph, const Segment& segment,
                           const std::vector<size_t>& scratch) {
  return Scheduler(graph, segment, nullptr).Run(scratch);
}

std::vector<GraphNode> Stream(const Graph& graph, const Segment& segment, Graph& result) {
  Scheduler scheduler(graph, segment, &result);
  scheduler.Run({});
  return std::move(scheduler.nodes);
}

std::vector<TensorId> StreamedTensors(const Graph& graph, const Segment& segment) {
  std::vector<TensorId> tensors;
  for (size_t place = segment.first; place <= segment.last; ++place) {
    const GraphNode& node = graph.nodes[place];
    tensors.push_back(node.outputs[0]);
    for (size_t position = 0; position < node.inputs.size(); ++position) {
      if (IsReadByRows(graph, node, position)) tensors.push_back(node.inputs[position]);
    }
  }
  return tensors;
}

}  // namespace midge::host
