// The arena as a map: time across, and addresses up.
#include <fmt/core.h>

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

Html Span(size_t start, size_t bytes) {
  return fmt::format("{} bytes at offset {}", Grouped(bytes), Grouped(start));
}

void AddBands(const ModeFigures& mode, Chart& chart) {
  const ModelFacts& facts = mode.facts();
  const auto add = [&](const char* css_class, size_t start, size_t end, const char* meaning) {
    if (end <= start) return;
    chart.AddBox(css_class, 0, static_cast<double>(chart.columns.size()), start, end - start,
                 StepFacts::kNoNode, Markup("{}&#10;{}", meaning, Span(start, end - start)));
  };
  add("fixed", 0, mode.state_offset, "The plan: steps and tables");
  add("state", mode.state_offset, mode.activations_offset, "State, kept between invokes");
  add("fixed", mode.activations_offset + facts.arena_parts.activations, facts.arena_bytes,
      "Needed only during set-up");
}

Chart MapOf(const ModeFigures& mode, uint64_t top) {
  const ModelFacts& facts = mode.facts();
  const std::vector<size_t> nodes = NodesByTime(facts);
  Chart chart = {Chart::kBytes, top, {"in"}};
  for (size_t time = 1; time < nodes.size(); ++time) {
    const size_t node = nodes[time];
    chart.columns.push_back(node == StepFacts::kNoNode ? "" : NodeNumber(facts.nodes[node]));
  }
  AddBands(mode, chart);

  // Small ones last, so that no overlap hides them.
  std::vector<BufferFacts> buffers = facts.buffers;
  std::stable_sort(buffers.begin(), buffers.end(),
                   [](const BufferFacts& a, const BufferFacts& b) { return a.bytes > b.bytes; });
  for (const BufferFacts& buffer : buffers) {
    const size_t start = mode.activations_offset + buffer.offset;
    const size_t end_time = std::min<size_t>(buffer.last_time + size_t{1}, nodes.size());
    const size_t writer = nodes[buffer.first_time];
    const char* css_class = StartsWith(buffer.use, "scratch") ? "buffer scratch" : "buffer";
    Html tip = Markup("{}&#10;{}", Shortened(buffer.use), Span(start, buffer.bytes));
    if (writer != StepFacts::kNoNode)
      tip += Markup("&#10;from node {}", NodeLabel(facts.nodes[writer]));
    chart.AddBox(css_class, buffer.first_time, static_cast<double>(end_time - buffer.first_time),
                 start, buffer.bytes, writer, tip);
  }
  chart.marks += Markup(R"(<path class="limit" d="M0 {}H{}"/>)", facts.arena_bytes, nodes.size());
  chart.marks = Markup(R"(<g class="{}">{}</g>)", mode.css_class(), chart.marks);
  return chart;
}

Html Caption(const ModeFigures& mode) {
  const ModelFacts& facts = mode.facts();
  const ArenaParts& parts = facts.arena_parts;
  std::vector<std::string> terms = {Grouped(parts.activations) + " of activations"};
  if (parts.state != 0) terms.push_back(Grouped(parts.state) + " of state");
  const size_t rest = facts.arena_bytes - parts.activations - parts.state;
  if (rest != 0) terms.push_back(Grouped(rest) + " for the plan and set-up");
  return Markup("<b>{}</b> {} bytes{}", mode.label(), Grouped(facts.arena_bytes),
                terms.size() > 1 ? ": " + Join(terms, ", ") : "");
}

}  // namespace

Html ArenaSection(const Figures& figures) {
  const uint64_t top =
      std::max(figures.modes[0].facts().arena_bytes, figures.modes[1].facts().arena_bytes);
  Html maps;
  size_t columns = 0;
  for (const ModeFigures& mode : figures.modes) {
    const Chart chart = MapOf(mode, top);
    columns = std::max(columns, chart.columns.size());
    maps += chart.Draw(Caption(mode), "Buffers by node and address");
  }
  return Markup(R"(<section id="arena"><header><h2>Arena</h2><p class="keys">{}{}{}{}</p></header>
<p class="note">Nodes run from left to right, and addresses go up. Boxes overlap where a node writes over the input that it has read.</p>
{}</section>)",
                Key("both", "tensors"), Key("scratch", "scratch"), Key("state", "state"),
                Key("fixed", "plan and set-up"), ChartGroup(maps, columns));
}

}  // namespace midge::host
