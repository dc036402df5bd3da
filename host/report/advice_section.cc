#include <algorithm>

#include "analysis/slow_spots.h"
#include "report/chart.h"
#include "report/sections.h"

namespace midge::host {

Html AdviceSection(const Figures& figures) {
  constexpr size_t kMostLinks = 4;
  Html items;
  for (const SlowSpot& spot : FindSlowSpots(*figures.modes[0].model, figures.platform)) {
    Html links;
    for (size_t k = 0; k < std::min(spot.nodes.size(), kMostLinks); ++k) {
      links += Markup(" {}", NodeLink(figures.facts(), spot.nodes[k]));
    }
    items += Markup("<li>{}{}</li>", spot.text, links);
  }
  if (items.source().empty()) return {};
  return Markup(
      R"(<section id="advice"><header><h2>What slows it</h2></header><ul>{}</ul></section>)",
      items);
}

}  // namespace midge::host
