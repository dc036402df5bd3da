#include <algorithm>

#include "cli/printing.h"
#include "report/chart.h"
#include "report/sections.h"
#include "support/text.h"

namespace midge::host {
namespace {

struct PartText {
  const char* name;
  const char* meaning;
};

constexpr PartText kParts[kFlashPartCount] = {
    {"Weights", "and other constants; compiled, also the multipliers and tables"},
    {"Quantisation", "scales and zero points in the file"},
    {"Tensor names", "which the device never needs"},
    {"Rest of the file", "shapes, options, wiring and metadata"},
    {"Plan", "the steps, which the interpreter builds in the arena"},
    {"Kernels", "the arithmetic"},
    {"Operator set-up", "checks each node and chooses its kernel"},
    {"Runtime", "reader, planner and invoke loop, with unnamed constants and padding"},
    {"C library", "and the compiler's helpers, which your firmware may hold already"}};

Html LabelledBar(const ModeFigures& mode, uint64_t whole) {
  std::vector<Slice> slices;
  for (size_t part = 0; part < kFlashPartCount; ++part) {
    slices.push_back({"part-" + std::to_string(part), kParts[part].name, mode.flash[part]});
  }
  return Markup("<b>{}</b>{}", mode.label(), StackedBar(slices, whole));
}

}  // namespace

Html FlashSection(const Figures& figures) {
  const auto& [interpreted, compiled] = figures.modes;
  const uint64_t whole = std::max(interpreted.flash_bytes(), compiled.flash_bytes());
  const auto cell = [](uint64_t bytes) { return bytes == 0 ? "–" : Grouped(bytes); };
  Html rows;
  for (size_t part = 0; part < kFlashPartCount; ++part) {
    if (interpreted.flash[part] + compiled.flash[part] == 0) continue;
    rows += Markup(
        R"(<tr><th>{}</th><td class="wide faint">{}</td><td class="number">{}</td><td class="number">{}</td></tr>)",
        Key("part-" + std::to_string(part), kParts[part].name), kParts[part].meaning,
        cell(interpreted.flash[part]), cell(compiled.flash[part]));
  }
  return Markup(
      R"(<section id="flash"><header><h2>Flash</h2></header>
<p class="note">{}</p><div class="stacks">{}{}</div>
<table class="ruled"><thead><tr><th>Bytes</th><th class="wide"></th><th class="number">{}</th><th class="number">{}</th></tr></thead>
<tbody>{}</tbody>
<tfoot><tr><th>Total</th><td class="wide"></td><td class="number">{}</td><td class="number">{}</td></tr></tfoot></table></section>)",
      figures.platform.emulated()
          ? "What the model adds to an empty firmware, with only its own operators linked."
          : "The model alone. The code's size depends on the core, so it needs a --target.",
      LabelledBar(interpreted, whole), LabelledBar(compiled, whole), interpreted.label(),
      compiled.label(), rows, Grouped(interpreted.flash_bytes()), Grouped(compiled.flash_bytes()));
}

}  // namespace midge::host
