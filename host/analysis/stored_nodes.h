// A model's nodes as its file has them, whether or not set-up takes it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/model_facts.h"
#include "model/model.h"

namespace midge::host {

// By subgraph and tensor.
using DerivedShapes = std::map<std::pair<int32_t, int32_t>, Extents>;

// A tensor that `derived` lacks has its stored shape.
std::vector<NodeFacts> ReadNodes(Model& model, const std::set<int32_t>& subgraphs,
                                 const DerivedShapes& derived);

// Whether every list is whole and in range, and all of them together are short enough to print.
bool IsListable(Model model);

Table NodeTable(Model& model, const NodeFacts& node);
Table TensorTable(Model& model, int32_t subgraph, int32_t index);
OperatorCode CodeOf(Model& model, Table node);

// An axis that is open has the size 0.
Extents ToExtents(const int32_t* begin, const int32_t* end);

// "7", or "2.7" in subgraph 2.
std::string NodeNumber(const NodeFacts& node);
// "node 7 (CONV_2D)".
std::string NodeMention(const NodeFacts& node);

}  // namespace midge::host
