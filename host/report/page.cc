#include "report/page.h"

#include <fmt/core.h>

#include "report/sections.h"
#include "support/output_files.h"
#include "support/text.h"
#include "target/source_tree.h"

namespace midge::host {
namespace {

Html Method(const Figures& figures) {
  const char* cost =
      figures.platform.has_cycle_model
          ? "Cycles are modelled from the instructions that QEMU ran, not measured on silicon."
      : figures.platform.emulated()
          ? "This core has no cycle model, so costs are the instructions that QEMU ran."
          : "Times vary from run to run, and say little about a microcontroller.";
  return Markup("{} {} Written by Midge {}.", cost,
                figures.input_given ? "The input was the one given." : "The input was made up.",
                MIDGE_VERSION);
}

}  // namespace

std::string ReportPage(const Figures& figures) {
  const SourceTree embedded = SourceTree::Embedded();
  const PreparedModel& model = *figures.modes[0].model;
  // The folder is left out, since a page is passed around.
  const std::string name = model.name().substr(model.name().rfind('/') + 1);
  std::string extent = Counted(figures.facts().nodes.size(), "node");
  if (figures.graphs.size() > 1) extent += " in " + Counted(figures.graphs.size(), "subgraph");

  Html sections;
  for (const auto section : {SummarySection, ArenaSection, CostSection, AdviceSection, GraphSection,
                             FlashSection, StackSection}) {
    sections += Markup("{}\n", section(figures));
  }
  return Markup(R"(<!DOCTYPE html><!-- {} report. -->
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} on {} · Midge</title>
<style>{}</style></head>
<body><header class="top"><div><h1>{}</h1><p><b>{}</b> · {} · {} bytes</p></div>
<nav><a href="#arena">Arena</a><a href="#cost">Layers</a><a href="#graph">Graph</a><a href="#flash">Flash</a><a href="#stack">Stack</a></nav></header>
<main>{}</main>
<footer>{}</footer>
<aside id="details" aria-live="polite" hidden><button aria-label="Close">×</button><b></b><p></p></aside>
<script>{}</script></body></html>
)",
                kOwnFileMark, name, figures.platform.name,
                Html::Trusted(embedded.Content("host/report/page/style.css")), name,
                figures.platform.name, extent, Grouped(model.model_bytes()), sections,
                Method(figures), Html::Trusted(embedded.Content("host/report/page/script.js")))
      .source();
}

}  // namespace midge::host
