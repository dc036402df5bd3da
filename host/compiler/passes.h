// The passes over a graph, one file each. Every one keeps each output's bits.
#pragma once

#include <vector>

#include "compiler/graph.h"
#include "compiler/lowered.h"
#include "ops/target.h"

namespace midge::host {

// Replaces the results of nodes that read only constants, unless that costs too much flash.
void FoldConstants(Graph& graph, Goal goal);

// Drops pure nodes whose results nothing reads.
void RemoveDeadNodes(Graph& graph);

// Lets a convolution pad for itself, in place of a PAD before it.
void FusePadding(Graph& graph);

// Replaces each chain of functions of a byte with one table, or with nothing if it changes nothing.
void MergeTables(Graph& graph);

// Makes a clamp the fused activation of the layer before it.
void FuseActivations(Graph& graph);

// Removes int8 channels that never change, or that nothing reads.
void RemoveDeadChannels(Graph& graph);

// Other valid orders of the nodes that may need less RAM.
std::vector<Graph> Reorderings(const Graph& graph);

// Versions of the graph that stream chains of layers through a few rows of RAM, with the fewest
// steps first and the least RAM last. `lowered` is the graph's plan. None has more than
// `most_nodes`.
std::vector<Graph> Streamings(const Graph& graph, const Lowered& lowered, size_t most_nodes);

}  // namespace midge::host
