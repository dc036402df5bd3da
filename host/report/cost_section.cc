// Where an invoke's time goes: by layer, and by kind of operator.
#include <algorithm>

#include "cli/printing.h"
#include "report/chart.h"
#include "report/sections.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kRankedRows = 6;

uint64_t CostAt(const ModeFigures& mode, size_t node) { return mode.operators[node].cost.Amount(); }

void AddColumns(const Figures& figures, const ModeFigures& mode, double inset, double width,
                Chart& chart) {
  for (size_t node = 0; node < mode.operators.size(); ++node) {
    const OperatorCost& row = mode.operators[node];
    if (row.cost.Amount() == 0) continue;
    chart.AddBox(mode.css_class(), static_cast<double>(node) + inset, width, 0, row.cost.Amount(),
                 node,
                 Markup("{}&#10;{}: {} {}, {}", NodeLabel(*row.node), mode.label(),
                        Grouped(row.cost.Amount()), figures.cost_unit(), Percent(row.share)));
  }
}

struct Total {
  Html label;
  uint64_t costs[2] = {};
};

Html Ranking(const Figures& figures, std::string_view heading, std::vector<Total> totals) {
  uint64_t sums[2] = {};
  for (const Total& total : totals) sums[0] += total.costs[0], sums[1] += total.costs[1];
  std::stable_sort(totals.begin(), totals.end(),
                   [](const Total& a, const Total& b) { return a.costs[0] > b.costs[0]; });
  if (totals.size() > kRankedRows + 1) {
    Total rest = {Counted(totals.size() - kRankedRows, "other")};
    for (; totals.size() > kRankedRows; totals.pop_back()) {
      for (size_t k = 0; k < 2; ++k) rest.costs[k] += totals.back().costs[k];
    }
    totals.push_back(rest);
  }
  Html rows;
  for (const Total& total : totals) {
    rows += Markup("<tr><th>{}</th>", total.label);
    for (size_t k = 0; k < 2; ++k) {
      rows += Markup(R"(<td class="number">{}<small>{}</small></td>)", Grouped(total.costs[k]),
                     Percent(Ratio(total.costs[k], sums[k])));
    }
    rows += Markup("</tr>\n");
  }
  return Markup(
      R"(<table class="ruled"><thead><tr><th>{}</th><th class="number">{}</th><th class="number">{}</th></tr></thead>)"
      "<tbody>{}</tbody></table>",
      heading, figures.modes[0].label(), figures.modes[1].label(), rows);
}

std::vector<Total> ByLayer(const Figures& figures) {
  std::vector<Total> totals;
  for (size_t node = 0; node < figures.facts().nodes.size(); ++node) {
    totals.push_back({NodeLink(figures.facts(), node),
                      {CostAt(figures.modes[0], node), CostAt(figures.modes[1], node)}});
  }
  return totals;
}

std::vector<Total> ByOperator(const Figures& figures) {
  std::map<std::string, std::vector<size_t>> nodes_of;
  for (size_t node = 0; node < figures.facts().nodes.size(); ++node) {
    nodes_of[figures.facts().nodes[node].name].push_back(node);
  }
  std::vector<Total> totals;
  for (const auto& [name, nodes] : nodes_of) {
    Total total = {Markup("{} <small>×{}</small>", Shortened(name), nodes.size())};
    for (const size_t node : nodes) {
      for (size_t k = 0; k < 2; ++k) total.costs[k] += CostAt(figures.modes[k], node);
    }
    totals.push_back(total);
  }
  return totals;
}

}  // namespace

Html CostSection(const Figures& figures) {
  const auto& [interpreted, compiled] = figures.modes;
  Chart chart;
  for (size_t node = 0; node < figures.facts().nodes.size(); ++node) {
    chart.columns.push_back(NodeNumber(figures.facts().nodes[node]));
    chart.top = std::max({chart.top, CostAt(interpreted, node), CostAt(compiled, node)});
  }
  constexpr char kDescription[] = "The cost of each node";
  Html charts;
  if (chart.columns.size() <= kManyColumns) {
    AddColumns(figures, interpreted, 0.14, 0.35, chart);
    AddColumns(figures, compiled, 0.51, 0.35, chart);
    charts = chart.Draw(Markup("<b>Each node</b> in {}", figures.cost_unit()), kDescription);
  } else {
    // Pairs of columns would be too thin to tell apart.
    for (const ModeFigures& mode : figures.modes) {
      chart.marks = {};
      AddColumns(figures, mode, 0.05, 0.9, chart);
      charts +=
          chart.Draw(Markup("<b>{}</b> in {}", mode.label(), figures.cost_unit()), kDescription);
    }
  }
  return Markup(R"(<section id="cost"><header><h2>{} per layer</h2><p class="keys">{}{}</p></header>
{}<div class="columns">{}{}</div></section>)",
                interpreted.benchmark.invoke.cycles ? "Cycles"
                : figures.platform.emulated()       ? "Instructions"
                                                    : "Time",
                Key(interpreted.css_class(), interpreted.label()),
                Key(compiled.css_class(), compiled.label()),
                ChartGroup(charts, chart.columns.size()),
                Ranking(figures, "Heaviest nodes", ByLayer(figures)),
                Ranking(figures, "By operator", ByOperator(figures)));
}

}  // namespace midge::host
