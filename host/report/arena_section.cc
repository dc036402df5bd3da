// The arena as a map: time across, and addresses up.
#include <algorithm>

#include "cli/printing.h"
#include "report/chart.h"
#include "report/sections.h"
#include "support/text.h"

namespace midge::host {
namespace {

// The node that runs at each time, where one has a step. Time 0 is before the first.
std::vector<size_t> NodesByTime(const ModelFacts& facts) {
  uint32_t end = 0;
  for (const StepFacts& step : facts.steps) end = std::max(end, step.time);
  for (const BufferFacts& buffer : facts.buffers) end = std::max(end, buffer.first_time);
  std::vector<size_t> nodes(end + 1, StepFacts::kNoNode);
  for (const StepFacts& step : facts.steps) {
    if (nodes[step.time] == StepFacts::kNoNode) nodes[step.time] = step.node;
  }
  return nodes;
}

Chart MapOf(const ModeFigures& mode, uint64_t top) {
  const ModelFacts& facts = mode.facts();
  const std::vector<size_t> nodes = NodesByTime(facts);
  Chart chart = {Chart::kBytes, top, {"in"}, true};
  for (size_t time = 1; time < nodes.size(); ++time) {
    const size_t node = nodes[time];
    chart.columns.push_back(node == StepFacts::kNoNode ? "" : NodeNumber(facts.nodes[node]));
  }

  // Small ones last, so that no overlap hides them.
  std::vector<BufferFacts> buffers = facts.buffers;
  std::stable_sort(buffers.begin(), buffers.end(),
                   [](const BufferFacts& a, const BufferFacts& b) { return a.bytes > b.bytes; });
  for (const BufferFacts& buffer : buffers) {
    const size_t end_time = std::min<size_t>(buffer.last_time + size_t{1}, nodes.size());
    const size_t writer = nodes[buffer.first_time];
    const char* css_class = StartsWith(buffer.use, "scratch") ? "buffer scratch" : "buffer";
    Html tip = Markup("{}&#10;{} bytes at offset {}", Shortened(buffer.use), Grouped(buffer.bytes),
                      Grouped(buffer.offset));
    if (writer != StepFacts::kNoNode)
      tip += Markup("&#10;from node {}", NodeLabel(facts.nodes[writer]));
    chart.AddBox(css_class, buffer.first_time, static_cast<double>(end_time - buffer.first_time),
                 buffer.offset, buffer.bytes, writer, tip);
  }
  chart.marks +=
      Markup(R"(<path class="limit" d="M0 {}H{}"/>)", facts.arena_parts.activations, nodes.size());
  chart.marks = Markup(R"(<g class="{}">{}</g>)", mode.css_class(), chart.marks);
  return chart;
}

// The rest of the arena never changes hands, and in the map it could squeeze the activations flat.
Html Caption(const ModeFigures& mode, uint64_t largest_arena) {
  const ArenaParts& parts = mode.facts().arena_parts;
  const std::vector<Slice> slices = {{mode.css_class(), "activations", parts.activations},
                                     {"state", "state", parts.state},
                                     {"fixed", "plan", parts.steps + parts.tables},
                                     {"spare", "set-up and headers", parts.other}};
  Html keys;
  for (const Slice& slice : slices) {
    if (slice.bytes != 0)
      keys += Key(slice.css_class, Grouped(slice.bytes) + " " + std::string(slice.name));
  }
  return Markup(R"(<b>{}</b> {} bytes{}<span class="keys">{}</span>)", mode.label(),
                Grouped(mode.facts().arena_bytes), StackedBar(slices, largest_arena), keys);
}

}  // namespace

Html ArenaSection(const Figures& figures) {
  size_t largest_arena = 0, top = 0, columns = 0;
  for (const ModeFigures& mode : figures.modes) {
    largest_arena = std::max(largest_arena, mode.facts().arena_bytes);
    top = std::max(top, mode.facts().arena_parts.activations);
  }
  Html maps;
  for (const ModeFigures& mode : figures.modes) {
    const Chart chart = MapOf(mode, top);
    columns = std::max(columns, chart.columns.size());
    maps += chart.Draw(Caption(mode, largest_arena), "Buffers by node and address");
  }
  return Markup(R"(<section id="arena"><header><h2>Arena</h2><p class="keys">{}{}</p></header>
<p class="note">The activations, by node and address. Boxes overlap where a node writes over input that it has read. A node recurs where it is compiled to work on a few rows at a time.</p>
{}</section>)",
                Key("both", "tensors"), Key("scratch", "scratch"), ChartGroup(maps, columns));
}

}  // namespace midge::host
