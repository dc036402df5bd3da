// Draws a stack's depth: the samples over time if there are any, and otherwise the steps.
#pragma once

#include <string>

#include "stack/measured.h"

namespace midge::host {

// One self-contained <svg>. A stack of size 0 gets no lines for its size and its 80%.
std::string StackCurveSvg(const MeasuredStack& stack);

// The same for a terminal. Empty if there is nothing to draw.
std::string StackCurveText(const MeasuredStack& stack);

// "node 7", "node 2.7" in subgraph 2, or "no node".
std::string NodeText(const StackDepth& depth);

}  // namespace midge::host
