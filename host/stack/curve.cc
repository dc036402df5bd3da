#include "stack/curve.h"

#include <fmt/core.h>

#include <algorithm>

#include "midge/stack.h"
#include "support/text.h"

namespace midge::host {
namespace {

// At most `count` columns, each the deepest of the points that it covers, so that no peak is lost.
std::vector<StackDepth> Columns(const MeasuredStack& stack, size_t count) {
  const std::vector<StackDepth>& points = stack.samples.empty() ? stack.steps : stack.samples;
  std::vector<StackDepth> columns(std::min(count, points.size()));
  for (size_t i = 0; i < points.size(); ++i) {
    StackDepth& column = columns[i * columns.size() / points.size()];
    if (points[i].bytes >= column.bytes) column = points[i];
  }
  return columns;
}

size_t Ceiling(const MeasuredStack& stack, const std::vector<StackDepth>& columns) {
  size_t ceiling = std::max({stack.size, stack.used, size_t{1}});
  for (const StackDepth& column : columns) ceiling = std::max<size_t>(ceiling, column.bytes);
  return ceiling;
}

std::string Caption(const MeasuredStack& stack) {
  return stack.samples.empty() ? Counted(stack.steps.size(), "step")
                               : Counted(stack.samples.size(), "sample") + ", oldest first";
}

}  // namespace

std::string NodeText(const StackDepth& depth) {
  if (depth.node < 0) return "no node";
  return depth.subgraph > 0 ? fmt::format("node {}.{}", depth.subgraph, depth.node)
                            : fmt::format("node {}", depth.node);
}

std::string StackCurveSvg(const MeasuredStack& stack) {
  constexpr double kLeft = 10, kWidth = 600, kTop = 15, kHeight = 200;
  const std::vector<StackDepth> columns = Columns(stack, static_cast<size_t>(kWidth));
  const auto ceiling = static_cast<double>(Ceiling(stack, columns));
  const auto y_of = [&](size_t bytes) {
    return kTop + kHeight * (1 - static_cast<double>(bytes) / ceiling);
  };

  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 245" role="img" )"
      R"(aria-label="Stack depth" font-family="sans-serif" font-size="12" fill="currentColor">)";
  for (size_t i = 0; i < columns.size(); ++i) {
    const double width = kWidth / static_cast<double>(columns.size()), y = y_of(columns[i].bytes);
    svg += fmt::format(
        "\n"
        R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"><title>{} B, {}</title></rect>)",
        kLeft + width * static_cast<double>(i), y, width, kTop + kHeight - y,
        columns[i].node % 2 == 0 ? "#3d7ab8"
        : columns[i].node > 0    ? "#79a8d6"
                                 : "#999",
        Grouped(columns[i].bytes), NodeText(columns[i]));
  }
  const auto mark = [&](size_t bytes, std::string_view name, std::string_view colour, bool inside) {
    svg += fmt::format(
        "\n"
        R"(<path d="M{} {:.2f}h{}" stroke="{}" stroke-dasharray="4 3"/><text x="{}" y="{:.2f}">{}: {} B</text>)",
        kLeft, y_of(bytes), kWidth, colour, inside ? kLeft + 2 : kLeft + kWidth + 6,
        y_of(bytes) + (inside ? -3 : 4), name, Grouped(bytes));
  };
  if (stack.size != 0) {
    mark(stack.size, "size", "#888", false);
    mark(stack.size * MIDGE_STACK_WARNING_PERCENT / 100, "80%", "#d0432b", false);
  }
  mark(stack.used, "watermark", "#888", stack.size != 0);
  return svg + fmt::format("\n<text x=\"{}\" y=\"{}\">{}</text>\n</svg>\n", kLeft,
                           kTop + kHeight + 18, Caption(stack));
}

std::string StackCurveText(const MeasuredStack& stack) {
  constexpr size_t kColumns = 72, kRows = 10,
                   kWarningRow = kRows * MIDGE_STACK_WARNING_PERCENT / 100;
  const std::vector<StackDepth> columns = Columns(stack, kColumns);
  if (columns.empty()) return "";
  const size_t ceiling = Ceiling(stack, columns);
  std::string text;
  for (size_t row = kRows; row > 0; --row) {
    std::string line = fmt::format("{:>7} |", Grouped(ceiling * row / kRows));
    const bool warns = row == kWarningRow && ceiling == stack.size;
    for (const StackDepth& column : columns) {
      line += column.bytes * kRows > ceiling * (row - 1) ? '#' : warns ? '-' : ' ';
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + (warns ? " 80%\n" : "\n");
  }
  return text + fmt::format("{:>7} +{}\n{:>9}{}\n", 0, std::string(columns.size(), '-'), "",
                            Caption(stack));
}

}  // namespace midge::host
