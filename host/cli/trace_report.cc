#include "cli/trace_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/printing.h"
#include "model/types.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr const char* kVerdicts[] = {"equal", "close", "differs", "absent"};

const char* TypeOf(const TracedTensor& line) { return NameOf(static_cast<Type>(line.type)); }

std::string TracePhrase(const TraceRow& row) {
  if (!row.node) return fmt::format("the input (tensor {})", row.host.tensor);
  return fmt::format("node {} ({})", NodeNumber(*row.node), Printable(row.node->name));
}

std::string MinMaxSum(const TracedTensor& line) {
  return fmt::format("{:.6g}, {:.6g}, {:.8g}", line.min, line.max, line.sum);
}

std::string VerdictTable(const InvokeComparison& invoke) {
  std::vector<TextRow> rows = {{"node", "operator", "tensor", "type", "verdict",
                                "host's min, max, sum", "device's", "error at least"}};
  for (const TraceRow& row : invoke.rows) {
    TextRow& cells = rows.emplace_back(
        TextRow{row.node ? NodeNumber(*row.node) : "", row.node ? row.node->name : "input",
                std::to_string(row.host.tensor), TypeOf(row.host), kVerdicts[row.verdict]});
    if (!row.device || row.verdict == TraceRow::kEqual) continue;
    cells.insert(cells.end(), {MinMaxSum(row.host), MinMaxSum(*row.device),
                               fmt::format("{:.3g}", row.least_error)});
  }
  return TextTable("><><<<<>", rows);
}

std::string WhereItStops(const InvokeComparison& invoke) {
  const auto last = std::find_if(invoke.rows.rbegin(), invoke.rows.rend(),
                                 [](const TraceRow& row) { return row.device; });
  if (last == invoke.rows.rend()) return "before any tensor of this model";
  std::string text = "after " + TracePhrase(*last);
  if (last.base() != invoke.rows.end())
    text += ", and " + TracePhrase(*last.base()) + " comes next";
  return text;
}

std::string Findings(const InvokeComparison& invoke) {
  std::string text;
  if (invoke.other_model) {
    text += "The device's model has another CRC: it is another file, or is damaged in flash.\n";
  }
  if (const TraceRow* row = invoke.FirstDifference()) {
    text += fmt::format("The first to differ is {}.\n", TracePhrase(*row));
    if (!row->node)
      text += "Give --input what the device was given, or check how the firmware fills it.\n";
  }
  if (!invoke.ended) {
    text += fmt::format("The trace breaks off {}. The device stopped there, or the log is cut.\n",
                        WhereItStops(invoke));
  } else if (invoke.status != MIDGE_OK) {
    text += fmt::format(
        "The device's invoke failed with code {} {}. Print midge_describe for the cause.\n",
        invoke.status, WhereItStops(invoke));
  }
  if (invoke.lost_lines != 0) {
    text += fmt::format("The log lacks {} of this invoke. Log it again, for a full answer.\n",
                        Counted(invoke.lost_lines, "line"));
  }
  return text.empty() ? "The trace names no tensor of this model.\n" : text;
}

std::string TraceAgreement(const TraceComparison& comparison) {
  size_t counts[std::size(kVerdicts)] = {};
  for (const InvokeComparison& invoke : comparison.invokes) {
    for (const TraceRow& row : invoke.rows) ++counts[row.verdict];
  }
  std::string text = fmt::format("The device agrees with the host in {}: {} equal",
                                 Counted(comparison.invokes.size(), "invoke"),
                                 Counted(counts[TraceRow::kEqual], "tensor"));
  if (counts[TraceRow::kClose]) text += fmt::format(", {} close", counts[TraceRow::kClose]);
  if (counts[TraceRow::kAbsent]) text += fmt::format(", {} not traced", counts[TraceRow::kAbsent]);
  return text + ".\n";
}

JsonObject LineJson(const TracedTensor& line) {
  return {{"bytes", line.bytes},
          {"crc", line.crc},
          {"min", line.min},
          {"max", line.max},
          {"sum", line.sum}};
}

JsonObject TraceRowJson(const InvokeComparison& invoke, const TraceRow& row) {
  return {{"invoke", invoke.number},
          {"subgraph", row.host.subgraph},
          {"node", row.node ? Json(row.node->index) : Json()},
          {"operator", row.node ? Json(row.node->name) : Json()},
          {"tensor", row.host.tensor},
          {"type", TypeOf(row.host)},
          {"verdict", kVerdicts[row.verdict]},
          {"least_error", row.device ? Json(row.least_error) : Json()},
          {"host", LineJson(row.host)},
          {"device", row.device ? Json(LineJson(*row.device)) : Json()}};
}

}  // namespace

std::string TraceText(const TraceComparison& comparison) {
  const InvokeComparison& shown =
      *std::find_if(comparison.invokes.begin(), comparison.invokes.end() - 1,
                    [](const InvokeComparison& invoke) { return !invoke.Agrees(); });
  std::string heading = fmt::format("Invoke {} of the log, which holds {}", shown.number,
                                    Counted(comparison.logged_invokes, "invoke"));
  if (comparison.damaged_lines != 0)
    heading += " and " + Counted(comparison.damaged_lines, "damaged line");
  return heading + ":\n\n" + VerdictTable(shown) + "\n" +
         (shown.Agrees() ? TraceAgreement(comparison) : Findings(shown));
}

JsonObject TraceJson(const TraceComparison& comparison) {
  JsonList invokes, rows;
  Json first_difference;
  for (const InvokeComparison& invoke : comparison.invokes) {
    invokes.emplace_back(JsonObject{{"invoke", invoke.number},
                                    {"agree", invoke.Agrees()},
                                    {"other_model", invoke.other_model},
                                    {"lost_lines", invoke.lost_lines},
                                    {"status", invoke.ended ? Json(invoke.status) : Json()}});
    for (const TraceRow& row : invoke.rows) rows.emplace_back(TraceRowJson(invoke, row));
    if (const TraceRow* row = invoke.FirstDifference();
        row && first_difference.kind() == Json::Kind::kNull) {
      first_difference = TraceRowJson(invoke, *row);
    }
  }
  return {{"agree", comparison.Agrees()},
          {"first_difference", first_difference},
          {"logged_invokes", comparison.logged_invokes},
          {"damaged_lines", comparison.damaged_lines},
          {"invokes", invokes},
          {"layers", rows}};
}

}  // namespace midge::host
