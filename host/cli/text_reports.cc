#include <fmt/core.h>

#include <algorithm>

#include "cli/reports.h"
#include "cli/text_table.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string Percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

double Ratio(uint64_t a, uint64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

// The first two are enough to tell a layer by: its input, and its filter or other operand.
std::string ShapesText(const std::vector<Extents>& shapes) {
  constexpr size_t kMostShown = 2;
  std::vector<std::string> texts;
  for (size_t i = 0; i < std::min(shapes.size(), kMostShown); ++i) {
    std::vector<std::string> extents;
    for (const size_t extent : shapes[i]) extents.push_back(std::to_string(extent));
    texts.push_back(extents.empty() ? "scalar" : Join(extents, "x"));
  }
  return Join(texts, ", ");
}

std::string NodeNumber(const NodeFacts& node) {
  if (node.subgraph == 0) return std::to_string(node.index);
  return fmt::format("{}.{}", node.subgraph, node.index);
}

std::string Quantization(const PortFacts& port) {
  if (port.scale == 0) return "";
  return fmt::format("scale {}, zero point {}", port.scale, port.zero_point);
}

std::string UnitOf(const Cost& cost) {
  return cost.cycles ? "cycles" : cost.instructions ? "instructions" : "ns";
}

std::string CostText(const Cost& cost) {
  if (!cost.instructions) return "ns, the best of several";
  if (!cost.cycles) return "instructions (this core has no cycle model)";
  return fmt::format("modelled cycles, {} instructions", Grouped(*cost.instructions));
}

std::string OperatorTable(const BenchReport& report) {
  std::vector<TextRow> rows = {{"node", "operator", "inputs", "output", "kernel",
                                UnitOf(report.benchmark.invoke), "share", "per MAC"}};
  bool any_fallback = false;
  for (const OperatorCost& row : report.operators) {
    any_fallback |= row.fallback;
    rows.push_back({NodeNumber(*row.node), row.node->name, ShapesText(row.node->input_shapes),
                    ShapesText(row.node->output_shapes), row.kernel.empty() ? "none" : row.kernel,
                    Grouped(row.cost.Amount()), Percent(row.share),
                    row.macs ? fmt::format("{:.2f}", Ratio(row.cost.Amount(), row.macs)) : "",
                    row.fallback ? "!" : ""});
  }
  std::string table = TextTable("><<<<>>><", rows);
  if (any_fallback) {
    table +=
        fmt::format("! A heavy layer that fell back to a portable kernel on {}.\n", report.target);
  }
  return table;
}

}  // namespace

std::string ToText(const RunReport& report) {
  std::vector<TextRow> rows;
  for (size_t k = 0; k < report.output_paths.size(); ++k) {
    const PortFacts& output = report.facts.outputs[k];
    rows.push_back({report.output_paths[k],
                    TypeAndShape(output.dtype, OutputShape(output, report.feed)),
                    Quantization(output)});
  }
  return TextTable("<<<", rows);
}

std::string ToText(const BenchReport& report) {
  const Benchmark& benchmark = report.benchmark;
  std::vector<TextRow> totals = {
      {"invoke", Grouped(benchmark.invoke.Amount()), CostText(benchmark.invoke)}};
  if (benchmark.init.instructions) {
    totals.push_back({"set-up", Grouped(benchmark.init.Amount()), CostText(benchmark.init)});
  }
  totals.push_back({"arena", Grouped(report.facts.arena_bytes), "bytes"});
  if (benchmark.stack_bytes) totals.push_back({"stack", Grouped(*benchmark.stack_bytes), "bytes"});
  if (benchmark.code_bytes) totals.push_back({"code", Grouped(*benchmark.code_bytes), "bytes"});
  totals.push_back({"model", Grouped(report.model_bytes), "bytes"});
  return OperatorTable(report) + "\n" + TextTable("<><", totals);
}

std::string ToText(const CompileReport& report) {
  std::string text = fmt::format("Wrote {}.h and its sources for {} to {}.\n\n", report.name,
                                 report.target, Printable(report.folder));
  text += TextTable("<><", {{"arena", Grouped(report.facts.arena_bytes), "bytes"},
                            {"weights", Grouped(report.model_bytes), "bytes"}});
  for (const std::string& function : report.user_functions) {
    text += fmt::format(
        "\nA custom operator needs you to define {}(), which the header declares.\n", function);
  }
  return text;
}

std::string ToText(const PlanReport& report) {
  std::vector<TextRow> buffers = {{"offset", "bytes", "lives", "buffer"}};
  for (const BufferFacts& buffer : report.facts.buffers) {
    buffers.push_back({Grouped(buffer.offset), Grouped(buffer.bytes),
                       fmt::format("{}-{}", buffer.first_time, buffer.last_time), buffer.use});
  }

  const ArenaParts& parts = report.facts.arena_parts;
  const auto part = [&](const char* name, size_t bytes, const std::string& meaning) {
    return TextRow{name, Grouped(bytes),
                   Percent(Ratio(bytes, std::max<size_t>(report.facts.arena_bytes, 1))), meaning};
  };
  return TextTable(">>><", buffers) + "\n" +
         TextTable("<>><",
                   {part("activations", parts.activations, "the buffers above"),
                    part("state", parts.state, "kept from one invoke to the next"),
                    part("tables", parts.tables, "multipliers, look-up tables, folded constants"),
                    part("steps", parts.steps, "each kernel call's operands and parameters"),
                    part("other", parts.other, "headers, padding, and what only set-up needs"),
                    part("arena", report.facts.arena_bytes, "bytes on " + report.target)});
}

std::string ToText(const CheckReport& report) {
  std::vector<TextRow> rows;
  const auto add_ports = [&](const char* kind, const std::vector<PortFacts>& ports) {
    for (size_t k = 0; k < ports.size(); ++k) {
      rows.push_back({fmt::format("{} {}", kind, k), TypeAndShape(ports[k].dtype, ports[k].shape),
                      Quantization(ports[k]), ports[k].name});
    }
  };
  add_ports("input", report.facts.inputs);
  add_ports("output", report.facts.outputs);

  std::string text =
      fmt::format("{} runs on {} in an arena of {} bytes.\n\n{}", Printable(report.model),
                  report.target, Grouped(report.facts.arena_bytes), TextTable("<<<<", rows));
  if (report.facts.forms.empty()) return text;
  text += "\nconstexpr const midge::Operator* kOperators[] = {\n";
  for (const ListedForm& form : report.facts.forms) {
    text += fmt::format("    midge::op::{},\n", form.name);
  }
  return text + "};\n";
}

}  // namespace midge::host
