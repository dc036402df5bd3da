#include "cli/comparison_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/printing.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr const char* kKinds[] = {"input", "node", "output"};

// "input 0", or "7 CONV_2D".
std::string Label(const Source& source) {
  if (source.kind == Source::kNode) return fmt::format("{} {}", source.index, source.operation);
  return fmt::format("{} {}", kKinds[source.kind], source.index);
}

std::string Phrase(const Source& source) {
  if (source.kind != Source::kNode) return Label(source);
  return fmt::format("node {} ({})", source.index, Printable(source.operation));
}

std::string Share(double share) {
  return std::isinf(share) ? "inf" : fmt::format(share < 1 ? "{:.3g}%" : "{:.0f}%", 100 * share);
}

std::string Steps(const std::optional<double>& steps) {
  return steps ? fmt::format("{:.1f}", *steps) : "";
}

TextRow TableRow(const ComparedTensor& row) {
  TextRow cells = {row.first ? Label(*row.first) : "none", Label(row.second),
                   ShapesText({row.second.port.shape})};
  const Difference& d = row.difference;
  if (row.first && d.unequal == 0) cells.emplace_back("0");
  if (d.unequal != 0) {
    cells.insert(cells.end(), {Grouped(d.unequal), fmt::format("{:.3g}", d.max_error),
                               Steps(d.max_steps), fmt::format("{:.3g}", d.rms_error),
                               Share(d.relative_error), d.clipped ? Grouped(d.clipped) : ""});
  }
  cells.resize(9);
  cells.emplace_back(row.differs ? "!" : "");
  return cells;
}

std::string ToleranceText(const Tolerance& tolerance) {
  if (tolerance.integers == tolerance.floats) return Share(tolerance.floats);
  return fmt::format("{} for integers and {} for floats", Share(tolerance.integers),
                     Share(tolerance.floats));
}

std::string Unmatched(const std::vector<Source>& sources) {
  constexpr size_t kMostNamed = 8;
  if (sources.empty()) return "";
  std::vector<std::string> names;
  for (size_t k = 0; k < std::min(sources.size(), kMostNamed); ++k)
    names.push_back(Phrase(sources[k]));
  if (sources.size() > kMostNamed)
    names.push_back(fmt::format("{} more", sources.size() - kMostNamed));
  return fmt::format("Only in the first: {}.\n", Join(names, ", "));
}

std::string Agreement(const Comparison& comparison) {
  size_t compared = 0;
  const ComparedTensor* worst = &comparison.rows.front();
  for (const ComparedTensor& row : comparison.rows) {
    compared += row.first ? 1 : 0;
    if (row.difference.relative_error > worst->difference.relative_error) worst = &row;
  }
  if (worst->difference.unequal == 0) {
    return fmt::format("All {} compared tensors are equal.\n", Grouped(compared));
  }
  return fmt::format(
      "All {} compared tensors are within the tolerance of {}.\n"
      "The largest relative error is {}, at {}.\n",
      Grouped(compared), ToleranceText(comparison.tolerance),
      Share(worst->difference.relative_error), Phrase(worst->second));
}

std::string Disagreement(const Comparison& comparison) {
  const ComparedTensor* different = comparison.FirstDifference();
  if (!different || !different->first) {
    return fmt::format("The {} model's {} has no counterpart of its size.\n",
                       different ? "second" : "first",
                       Label(different ? different->second : comparison.only_in_first.back()));
  }
  const ComparedTensor& row = *different;
  const Difference& d = row.difference;
  std::string text = fmt::format("The first to differ is {}", Phrase(row.second));
  if (Label(*row.first) != Label(row.second))
    text += " of the second, against " + Phrase(*row.first);
  text += fmt::format(": its relative error is {}.\nThe tolerance is {}.\n",
                      Share(d.relative_error), ToleranceText(comparison.tolerance));
  if (std::isinf(d.max_error)) {
    text += fmt::format("Element {} is NaN or infinite on one side only.\n", d.worst_index);
  } else if (d.clipped != 0) {
    text += fmt::format(
        "{} of its {} values lie outside the quantised range. Calibrate with data "
        "like this input, or check the input's scaling.\n",
        Grouped(d.clipped), Grouped(d.count));
  }
  return text;
}

JsonObject SourceJson(const Source& source) {
  const bool node = source.kind == Source::kNode;
  return JsonObject{{"kind", kKinds[source.kind]},
                    {"index", source.index},
                    {"operator", node ? Json(source.operation) : Json()},
                    {"tensor", source.tensor}} +
         PortJson(source.port);
}

JsonObject RowJson(const ComparedTensor& row) {
  const Difference& d = row.difference;
  JsonObject errors = {{"count", d.count},
                       {"unequal", d.unequal},
                       {"max_error", d.max_error},
                       {"max_error_index", d.worst_index},
                       {"max_error_steps", d.max_steps},
                       {"rms_error", d.rms_error},
                       {"relative_error", d.relative_error},
                       {"clipped", d.clipped}};
  if (!row.first) {
    for (JsonMember& member : errors) member.value = {};
  }
  return JsonObject{{"first", row.first ? Json(SourceJson(*row.first)) : Json()},
                    {"second", SourceJson(row.second)},
                    {"differs", row.differs}} +
         errors;
}

}  // namespace

std::string ComparisonText(const Comparison& comparison) {
  std::vector<TextRow> rows = {{"first", "second", "shape", "unequal", "max error", "in steps",
                                "RMS error", "relative", "clipped"}};
  for (const ComparedTensor& row : comparison.rows) rows.push_back(TableRow(row));
  return TextTable("<<<>>>>>><", rows) + "\n" + Unmatched(comparison.only_in_first) +
         (comparison.Agrees() ? Agreement(comparison) : Disagreement(comparison));
}

JsonObject ComparisonJson(const Comparison& comparison) {
  JsonList rows, only_in_first;
  for (const ComparedTensor& row : comparison.rows) rows.emplace_back(RowJson(row));
  for (const Source& source : comparison.only_in_first)
    only_in_first.emplace_back(SourceJson(source));
  const ComparedTensor* different = comparison.FirstDifference();
  return {{"agree", comparison.Agrees()},
          {"first_difference", different ? Json(RowJson(*different)) : Json()},
          {"integer_tolerance", comparison.tolerance.integers},
          {"float_tolerance", comparison.tolerance.floats},
          {"layers", rows},
          {"only_in_first", only_in_first}};
}

}  // namespace midge::host
