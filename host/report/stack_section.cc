// The stack's depth during the set-up, and then at each node.
#include <algorithm>

#include "cli/printing.h"
#include "report/chart.h"
#include "report/sections.h"
#include "support/text.h"

namespace midge::host {
namespace {

// The set-up's, and then each node's.
std::vector<uint64_t> DepthsOf(const ModeFigures& mode) {
  const StackCurve& curve = *mode.benchmark.stack_curve;
  std::vector<uint64_t> depths(mode.facts().nodes.size() + 1);
  depths[0] = curve.set_up;
  for (size_t step = 0; step < curve.steps.size(); ++step) {
    const size_t node = mode.facts().steps[step].node;
    if (node != StepFacts::kNoNode)
      depths[node + 1] = std::max(depths[node + 1], curve.steps[step]);
  }
  return depths;
}

Html Curve(const ModeFigures& mode, uint64_t top) {
  const std::vector<NodeFacts>& nodes = mode.facts().nodes;
  const std::vector<uint64_t> depths = DepthsOf(mode);
  const auto label = [&](size_t column) {
    return column == 0 ? "the set-up" : "node " + NodeLabel(nodes[column - 1]);
  };
  Chart chart = {Chart::kBytes, top, {}, true};
  Html outline = "M0 0";
  for (size_t column = 0; column < depths.size(); ++column) {
    chart.columns.push_back(column == 0 ? "set-up" : NodeNumber(nodes[column - 1]));
    outline += Markup("V{}h1", depths[column]);
    if (depths[column] == 0) continue;
    chart.AddBox("under", static_cast<double>(column), 1, 0, depths[column],
                 column == 0 ? StepFacts::kNoNode : column - 1,
                 Markup("{} bytes of stack&#10;{}: {}", Grouped(depths[column]), mode.label(),
                        label(column)));
  }
  chart.marks = Markup(R"(<g class="{}">{}<path class="curve" d="{}V0"/></g>)", mode.css_class(),
                       chart.marks, outline);
  const auto deepest =
      static_cast<size_t>(std::max_element(depths.begin(), depths.end()) - depths.begin());
  return chart.Draw(
      Markup("<b>{}</b> {} bytes, in {}", mode.label(), Grouped(depths[deepest]), label(deepest)),
      "The stack that each node uses");
}

}  // namespace

Html StackSection(const Figures& figures) {
  constexpr char kSection[] =
      R"(<section id="stack"><header><h2>Stack</h2></header><p class="note">{}</p>{}</section>)";
  if (!figures.platform.emulated()) {
    return Markup(kSection, "The stack is measured on an emulated core, so it needs a --target.",
                  "");
  }
  uint64_t top = 0;
  for (const ModeFigures& mode : figures.modes) {
    for (const uint64_t depth : DepthsOf(mode)) top = std::max(top, depth);
  }
  Html curves;
  for (const ModeFigures& mode : figures.modes) curves += Curve(mode, top);
  return Markup(kSection,
                "Bytes below the caller, found by painting, for this input and with no interrupts.",
                ChartGroup(curves, figures.facts().nodes.size()));
}

}  // namespace midge::host
