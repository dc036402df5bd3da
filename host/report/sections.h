// The parts of the page, each in a file of its own.
#pragma once

#include "report/figures.h"
#include "report/html.h"

namespace midge::host {

Html SummarySection(const Figures& figures);
Html AdviceSection(const Figures& figures);  // Empty if there is none.
Html ArenaSection(const Figures& figures);
Html CostSection(const Figures& figures);
Html GraphSection(const Figures& figures);
Html FlashSection(const Figures& figures);
Html StackSection(const Figures& figures);

}  // namespace midge::host
