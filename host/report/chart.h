// The frame that every chart shares. Marks are drawn in the data's own units and stretched to fit,
// while the labels are plain text, so both stay sharp in a window of any width.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/model_facts.h"
#include "report/html.h"

namespace midge::host {

struct Chart {
  enum Unit { kCount, kBytes };

  // A box from `bottom` up, across columns [left, left + width). `node` is a row of the graph, or
  // StepFacts::kNoNode.
  void AddBox(std::string_view css_class, double left, double width, uint64_t bottom,
              uint64_t height, size_t node, const Html& tip);
  Html Draw(const Html& caption, std::string_view description) const;

  Unit unit = kCount;
  uint64_t top = 0;                  // The largest value.
  std::vector<std::string> columns;  // Their labels; an empty one is never shown.
  bool has_lead_column = false;      // The first comes before the nodes.
  Html marks = {};
};

// More columns than this need the page's whole width, and a zoom.
inline constexpr size_t kManyColumns = 48;

// Side by side if they have few columns, and else one above the other.
Html ChartGroup(const Html& charts, size_t columns);

// A horizontal bar, as long as `value` is of `whole`.
Html Bar(std::string_view css_class, uint64_t value, uint64_t whole);

struct Slice {
  std::string css_class;
  std::string_view name;
  uint64_t bytes;
};
Html StackedBar(const std::vector<Slice>& slices, uint64_t whole);

// What a colour means.
Html Key(std::string_view css_class, std::string_view meaning);

// "7 CONV_2D".
std::string NodeLabel(const NodeFacts& node);
// The same, as a link to its row of the graph.
Html NodeLink(const ModelFacts& model, size_t node);

}  // namespace midge::host
