// The headline figures, the interpreter's beside the compiled model's.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/printing.h"
#include "report/chart.h"
#include "report/sections.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string Change(uint64_t before, uint64_t after) {
  if (before == after || before == 0) return "";
  const double percent = 100 * std::abs(Ratio(after, before) - 1);
  // Rounding must not make it look like no change, or like nothing left.
  const double shown =
      after < before && after != 0 ? std::clamp(percent, 0.1, 99.9) : std::max(percent, 0.1);
  return fmt::format("{}{:.1f}%", after < before ? "−" : "+", shown);
}

template <typename Measure>
Html Tile(const Figures& figures, std::string_view title, std::string_view unit, Measure measure) {
  const uint64_t interpreted = measure(figures.modes[0]), compiled = measure(figures.modes[1]);
  Html rows;
  for (const ModeFigures& mode : figures.modes) {
    rows += Markup("<div><dt>{}</dt><dd>{}</dd>{}</div>", mode.label(), Grouped(measure(mode)),
                   Bar(mode.css_class(), measure(mode), std::max(interpreted, compiled)));
  }
  return Markup(
      R"(<div class="tile"><h3>{}<em title="Compiled, against the interpreter">{}</em></h3>)"
      "<p>{}</p><dl>{}</dl></div>\n",
      title, Change(interpreted, compiled), unit, rows);
}

}  // namespace

Html SummarySection(const Figures& figures) {
  using Mode = const ModeFigures&;
  const bool emulated = figures.platform.emulated();
  Html tiles = Tile(figures, "Arena", "bytes of RAM", [](Mode m) { return m.facts().arena_bytes; });
  tiles += Tile(figures, "Flash", emulated ? "bytes, model and code" : "bytes, without code",
                [](Mode m) { return m.flash_bytes(); });
  tiles += Tile(figures, "Invoke", figures.cost_unit(),
                [](Mode m) { return m.benchmark.invoke.Amount(); });
  if (emulated) {
    tiles += Tile(figures, "Set-up", figures.cost_unit(),
                  [](Mode m) { return m.benchmark.init.Amount(); });
    tiles += Tile(figures, "Stack", "bytes, at the deepest",
                  [](Mode m) { return m.benchmark.stack_bytes.value_or(0); });
  } else {
    tiles += Tile(figures, "Work", "multiply-accumulates", [](Mode m) {
      uint64_t macs = 0;
      for (const OperatorCost& row : m.operators) macs += row.macs;
      return macs;
    });
  }
  const Html note =
      emulated
          ? Html()
          : Markup(
                R"(<p class="note">These are the portable kernels on the computer that wrote this page. )"
                "For a core's own arena, cycles, code and stack, add <code>--target "
                "cortex-m4</code> or another core.</p>");
  return Markup(
      R"(<section id="summary" aria-label="Summary"><div class="tiles">{}</div>{}</section>)",
      tiles, note);
}

}  // namespace midge::host
