#include "report/chart.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/printing.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr uint64_t kMostGridLines = 5;

// The least of 1, 2, 5, 10, 20, ... that is at least `least`.
uint64_t RoundStep(uint64_t least) {
  for (uint64_t power = 1;; power *= 10) {
    for (const uint64_t factor : {1, 2, 5}) {
      if (factor * power >= least) return factor * power;
    }
  }
}

uint64_t GridStep(const Chart& chart) {
  const uint64_t least = chart.top / kMostGridLines + 1;
  if (chart.unit == Chart::kCount) return RoundStep(least);
  uint64_t step = 1;
  while (step < least) step *= 2;
  return step;
}

std::string GridLabel(uint64_t value, Chart::Unit unit) {
  static constexpr const char* kSuffixes[][4] = {{"", "k", "M", "G"},
                                                 {" B", " KiB", " MiB", " GiB"}};
  const double base = unit == Chart::kBytes ? 1024 : 1000;
  auto scaled = static_cast<double>(value);
  size_t power = 0;
  for (; scaled >= base && power < 3; ++power) scaled /= base;
  return value == 0 ? "0" : fmt::format("{:.4g}{}", scaled, kSuffixes[unit][power]);
}

// Every 2nd, 10th, 20th, 100th ... label is shown as the plot gets narrower. The style sheet hides
// one when `--fit` times the plot's width falls below a pixel.
Html ColumnLabels(const Chart& chart) {
  constexpr size_t kCharacterPixels = 7, kGapPixels = 18;
  const size_t width = chart.columns.size(), first = chart.has_lead_column ? 1 : 0;
  size_t longest = 0;
  for (size_t column = first; column < width; ++column) {
    longest = std::max(longest, chart.columns[column].size());
  }
  Html labels;
  for (size_t column = 0; column < width; ++column) {
    const std::string& text = chart.columns[column];
    if (text.empty()) continue;
    size_t period = 1;
    for (size_t factor = 2;
         column >= first && period < width && (column - first) % (period * factor) == 0;
         factor = 10 / factor) {
      period *= factor;
    }
    const size_t room = kCharacterPixels * std::max(longest, text.size()) + kGapPixels;
    labels += Markup(R"(<span style="--at:{}%;--fit:{}">{}</span>)",
                     100 * Ratio(2 * column + 1, 2 * width), Ratio(period, width * room), text);
  }
  return labels;
}

}  // namespace

void Chart::AddBox(std::string_view css_class, double left, double width, uint64_t bottom,
                   uint64_t height, size_t node, const Html& tip) {
  const Html link = node == StepFacts::kNoNode ? Html() : Markup(R"( data-node="{}")", node);
  marks +=
      Markup(R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"{}><title>{}</title></rect>)",
             css_class, left, bottom, width, height, link, tip);
}

Html Chart::Draw(const Html& caption, std::string_view description) const {
  // A little room above the highest mark.
  const uint64_t height = top + top / 25 + 1;
  const size_t width = std::max<size_t>(columns.size(), 1);
  Html grid, values;
  for (uint64_t value = 0; value < height; value += GridStep(*this)) {
    grid += Markup(R"(<path class="grid" d="M0 {}H{}"/>)", value, width);
    values += Markup(R"(<span style="bottom:{}%">{}</span>)", 100 * Ratio(value, height),
                     GridLabel(value, unit));
  }
  return Markup(R"html(<figure><figcaption>{}</figcaption>
<div class="chart"><div class="values">{}</div><div class="scroll"><div class="plot">
<svg viewBox="0 0 {} {}" preserveAspectRatio="none" role="img" aria-label="{}"><g transform="matrix(1 0 0 -1 0 {})">{}
{}</g></svg>
<div class="labels">{}</div></div></div></div></figure>
)html",
                caption, values, width, height, description, height, grid, marks,
                ColumnLabels(*this));
}

Html ChartGroup(const Html& charts, size_t columns) {
  if (columns <= kManyColumns) return Markup(R"(<div class="columns">{}</div>)", charts);
  return Markup(R"(<div class="dense"><label class="zoom" hidden>Zoom )"
                R"(<input type="range" min="1" max="{}" step="any" value="1"></label>{}</div>)",
                std::max<size_t>(columns / 24, 2), charts);
}

Html Bar(std::string_view css_class, uint64_t value, uint64_t whole) {
  return Markup(R"(<span class="bar"><i class="{}" style="width:{}%"></i></span>)", css_class,
                100 * Ratio(value, whole));
}

Html StackedBar(const std::vector<Slice>& slices, uint64_t whole) {
  Html pieces;
  for (const Slice& slice : slices) {
    if (slice.bytes == 0) continue;
    pieces +=
        Markup(R"(<i class="{}" style="width:{}%" title="{}: {} bytes"></i>)", slice.css_class,
               100 * Ratio(slice.bytes, whole), slice.name, Grouped(slice.bytes));
  }
  return Markup(R"(<span class="stacked">{}</span>)", pieces);
}

Html Key(std::string_view css_class, std::string_view meaning) {
  return Markup(R"(<span class="key"><i class="{}"></i>{}</span>)", css_class, meaning);
}

Html NodeLink(const ModelFacts& model, size_t node) {
  return Markup(R"(<a href="#node-{}">{}</a>)", node, NodeLabel(model.nodes[node]));
}

std::string NodeLabel(const NodeFacts& node) {
  return NodeNumber(node) + " " + Shortened(node.name);
}

}  // namespace midge::host
