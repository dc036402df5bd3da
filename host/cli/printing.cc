#include "cli/printing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "run/feed.h"
#include "support/text.h"

namespace midge::host {

namespace {

bool printed_any = false;

}  // namespace

// A failed write stays in the stream's error flag, which main() tests.
void PrintText(const std::string& text) {
  printed_any = true;
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void PrintJson(const JsonObject& object) {
  // Keys are only ever added to a command's JSON; this changes if one must ever change its meaning.
  constexpr int kFormatVersion = 1;
  PrintText(Json(JsonObject{{"format_version", kFormatVersion}} + object).Dump());
}

void PrintFailureAsJson(std::string_view message) {
  if (!printed_any) PrintJson(JsonObject{{"error", message}});
}

double Ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string Percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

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

std::string Quantization(const PortFacts& port) {
  if (port.scale == 0) return "";
  return fmt::format("scale {}, zero point {}", port.scale, port.zero_point);
}

std::string PortTable(const ModelFacts& model) {
  std::vector<TextRow> rows;
  const auto add_ports = [&](const char* kind, const std::vector<PortFacts>& ports) {
    for (size_t k = 0; k < ports.size(); ++k) {
      rows.push_back({fmt::format("{} {}", kind, k), TypeAndShape(ports[k].dtype, ports[k].shape),
                      Quantization(ports[k]), ports[k].name});
    }
  };
  add_ports("input", model.inputs);
  add_ports("output", model.outputs);
  return TextTable("<<<<", rows);
}

JsonObject PortJson(const PortFacts& port) {
  return {{"name", port.name},
          {"type", port.dtype.Name()},
          {"shape", port.shape},
          {"scale", port.scale},
          {"zero_point", port.zero_point}};
}

JsonList PortsJson(const std::vector<PortFacts>& ports) {
  JsonList list;
  for (const PortFacts& port : ports) list.emplace_back(PortJson(port));
  return list;
}

}  // namespace midge::host
