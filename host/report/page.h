#pragma once

#include <string>

#include "report/figures.h"

namespace midge::host {

// One HTML file that needs no other, and shows everything without its script.
std::string ReportPage(const Figures& figures);

}  // namespace midge::host
