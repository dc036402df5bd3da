// Between a .tflite file and a Graph. Passes thus feed the same reader and prepare functions as the
// interpreter, which check their work.
#pragma once

#include <string>

#include "compiler/graph.h"
#include "compiler/lowered.h"

namespace midge::host {

// Takes the shapes that set-up derived, and the constants that it computed.
Graph ReadGraph(const Lowered& lowered);

std::string WriteGraph(const Graph& graph);

}  // namespace midge::host
