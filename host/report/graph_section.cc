// The graph, drawn down the side of a table of its nodes.
#include <fmt/core.h>

#include <algorithm>

#include "cli/printing.h"
#include "report/chart.h"
#include "report/lanes.h"
#include "report/sections.h"
#include "support/text.h"

namespace midge::host {
namespace {

// In pixels. The style sheet takes the row's height from here.
constexpr double kRowHeight = 28, kLanePitch = 14, kWidestLanes = 154, kMargin = 14;
constexpr size_t kMostListedTensors = 8;

struct FamilyText {
  const char* css_class;
  const char* meaning;
};
// In the order of Family.
constexpr FamilyText kFamilies[] = {{"weights", "weights"},
                                    {"pooling", "pooling"},
                                    {"elementwise", "element-wise"},
                                    {"conversion", "conversion"},
                                    {"layout", "layout"},
                                    {"control", "control"},
                                    {"other", "other"}};

Html TensorLines(const ModelGraph& graph, const char* role, const std::vector<int32_t>& indices) {
  Html lines;
  for (size_t k = 0; k < std::min(indices.size(), kMostListedTensors); ++k) {
    const ModelGraph::Tensor& tensor = graph.tensors.at(indices[k]);
    std::string text =
        fmt::format("{} {} {}: {} {}", role, tensor.stored_bytes ? "constant" : "tensor",
                    indices[k], tensor.type, ShapesText({tensor.shape}));
    if (tensor.scale != 0 && tensor.stored_bytes == 0) {
      text += fmt::format(", scale {:.6g}, zero point {}", tensor.scale, tensor.zero_point);
    }
    lines += Markup("&#10;{}{}{}", text, tensor.name.empty() ? "" : " · ", Shortened(tensor.name));
  }
  if (indices.size() <= kMostListedTensors) return lines;
  return Markup("{}&#10;{} {} more", lines, role, indices.size() - kMostListedTensors);
}

class GraphTable {
 public:
  GraphTable(const Figures& figures, const ModelGraph& graph, uint64_t heaviest)
      : figures_(figures), graph_(graph), heaviest_(heaviest) {
    for (size_t k = 0; k < graph.inputs.size(); ++k) {
      AddPort("input", k, graph.inputs[k], {{}, {graph.inputs[k]}});
    }
    for (const ModelGraph::Node& node : graph.nodes) AddNode(node);
    for (size_t k = 0; k < graph.outputs.size(); ++k) {
      AddPort("output", k, graph.outputs[k], {{graph.outputs[k]}, {}});
    }
  }

  Html Draw() const {
    const LaneLayout layout = LayOutLanes(wiring_);
    const auto gaps = static_cast<double>(std::max<size_t>(layout.width, 2) - 1);
    const double pitch = std::min(kLanePitch, kWidestLanes / gaps);
    const double width = 2 * kMargin + gaps * pitch;
    return Markup(R"(<div class="graph" tabindex="0" style="--row:{}px;--lanes:{}px"><div>
<svg viewBox="0 0 {} {}" preserveAspectRatio="none" aria-hidden="true">{}</svg>
<table><thead><tr><th>Node</th><th>Operator</th><th>Output</th><th class="wide">Kernel</th><th class="wide number">Constants</th><th class="wide number">MACs</th><th class="number">{}</th><th class="number">{}</th><th class="bars"></th></tr></thead>
<tbody>{}</tbody></table></div></div>
)",
                  kRowHeight, width, width, kRowHeight * static_cast<double>(wiring_.size()),
                  Drawing(layout, pitch), figures_.modes[0].label(), figures_.modes[1].label(),
                  rows_);
  }

 private:
  Html Drawing(const LaneLayout& layout, double pitch) const {
    const auto x = [&](size_t lane) { return kMargin + pitch * static_cast<double>(lane); };
    const auto y = [](size_t row) { return kRowHeight * (static_cast<double>(row) + 0.5); };
    // From the row above.
    const auto curve = [&](size_t from_lane, size_t lane, size_t row) {
      const double middle = y(row) - kRowHeight / 2;
      return from_lane == lane ? Markup("V{}", y(row))
                               : Markup("C{} {} {} {} {} {}", x(from_lane), middle, x(lane), middle,
                                        x(lane), y(row));
    };
    Html drawing;
    for (const auto& [from, to, lane] : layout.edges) {
      Html path = Markup("M{} {}", x(layout.lanes[from]), y(from));
      size_t last_lane = layout.lanes[from];
      if (to > from + 1) {
        path += Markup("{}V{}", curve(last_lane, lane, from + 1), y(to - 1));
        last_lane = lane;
      }
      drawing += Markup(R"(<path data-from="{}" data-to="{}" d="{}{}"/>)", from, to, path,
                        curve(last_lane, layout.lanes[to], to));
    }
    for (size_t row = 0; row < dots_.size(); ++row) {
      drawing += Markup(R"(<circle class="{}" cx="{}" cy="{}" r="5"/>)", dots_[row],
                        x(layout.lanes[row]), y(row));
    }
    return drawing;
  }

  Html TypeAndShape(int32_t index) const {
    const ModelGraph::Tensor& tensor = graph_.tensors.at(index);
    return Markup("{} <small>{}</small>", ShapesText({tensor.shape}), tensor.type);
  }

  void AddPort(const char* kind, size_t number, int32_t index, LaneRow wiring) {
    wiring_.push_back(std::move(wiring));
    dots_.push_back("port");
    rows_ += Markup(
        R"(<tr class="end" title="{} {}{}"><td></td><th>{} {}</th><td>{}</td><td class="wide name" colspan="3">{}</td><td class="number"></td><td class="number"></td><td></td></tr>)"
        "\n",
        kind, number, TensorLines(graph_, "is", {index}), kind, number, TypeAndShape(index),
        Shortened(graph_.tensors.at(index).name));
  }

  Html Tip(const ModelGraph::Node& node) const {
    Html tip = Markup("{}{}{}", NodeLabel(figures_.facts().nodes[node.row]),
                      TensorLines(graph_, "reads", node.inputs),
                      TensorLines(graph_, "writes", node.outputs));
    for (const ModeFigures& mode : figures_.modes) {
      const OperatorCost& row = mode.operators[node.row];
      std::string text =
          fmt::format("{}, {} {}", row.kernel, Grouped(row.cost.Amount()), figures_.cost_unit());
      if (row.macs != 0)
        text += fmt::format(", {:.2f} per MAC", Ratio(row.cost.Amount(), row.macs));
      tip += Markup("&#10;{}: {}", mode.label(), row.kernel.empty() ? "no step of its own" : text);
    }
    return tip;
  }

  void AddNode(const ModelGraph::Node& node) {
    wiring_.push_back({node.inputs, node.outputs});
    dots_.push_back(kFamilies[static_cast<size_t>(node.family)].css_class);

    Html operation = Shortened(node.name);
    if (!node.activation.empty()) operation += Markup(" <small>{}</small>", node.activation);
    for (const int32_t called : node.called_subgraphs) {
      operation += Markup(R"( <a href="#subgraph-{}">→ {}</a>)", called, called);
    }
    Html output = node.outputs.empty() ? Html() : TypeAndShape(node.outputs[0]);
    if (node.outputs.size() > 1) output += Markup(" <small>+{}</small>", node.outputs.size() - 1);
    size_t constants = 0;
    for (const int32_t index : node.inputs) constants += graph_.tensors.at(index).stored_bytes;

    const auto number = [](uint64_t value) { return value == 0 ? "–" : Grouped(value); };
    Html costs, bars;
    for (const ModeFigures& mode : figures_.modes) {
      const uint64_t cost = mode.operators[node.row].cost.Amount();
      costs += Markup(R"(<td class="number">{}</td>)", number(cost));
      bars += Bar(mode.css_class(), cost, heaviest_);
    }
    const OperatorCost& row = figures_.modes[0].operators[node.row];
    rows_ += Markup(
        R"(<tr id="node-{}" data-node="{}" title="{}"><td>{}</td><th>{}</th><td>{}</td>)"
        R"(<td class="wide name">{}{}</td><td class="wide number">{}</td><td class="wide number">{}</td>{}<td class="bars">{}</td></tr>)"
        "\n",
        node.row, node.row, Tip(node), NodeNumber(*row.node), operation, output,
        row.fallback ? Markup("<mark>slow</mark> ") : Html(), row.kernel, number(constants),
        number(row.macs), costs, bars);
  }

  const Figures& figures_;
  const ModelGraph& graph_;
  uint64_t heaviest_;
  std::vector<LaneRow> wiring_;
  std::vector<const char*> dots_;
  Html rows_;
};

}  // namespace

Html GraphSection(const Figures& figures) {
  uint64_t heaviest = 0;
  for (const ModeFigures& mode : figures.modes) {
    for (const OperatorCost& row : mode.operators) heaviest = std::max(heaviest, row.cost.Amount());
  }
  Html tables;
  std::map<Family, Html> keys;
  for (const auto& [index, graph] : figures.graphs) {
    if (figures.graphs.size() > 1) {
      tables += Markup(R"(<h3 id="subgraph-{}">{} <small>{}</small></h3>)", index,
                       index == 0 ? "Main graph" : fmt::format("Subgraph {}", index),
                       Shortened(graph.name));
    }
    tables += GraphTable(figures, graph, heaviest).Draw();
    for (const ModelGraph::Node& node : graph.nodes) {
      const FamilyText& text = kFamilies[static_cast<size_t>(node.family)];
      keys[node.family] = Key(text.css_class, text.meaning);
    }
  }
  Html legend;
  for (const auto& [family, key] : keys) legend += key;
  return Markup(R"(<section id="graph"><header><h2>Graph</h2><p class="keys round">{}</p></header>
<p class="note">Data flows down. Costs are in {}, and constants in bytes; a dash marks a node that needs no step, or that was fused into another.</p>
{}</section>)",
                legend, figures.cost_unit(), tables);
}

}  // namespace midge::host
