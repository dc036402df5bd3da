// Lays a graph out as version control tools draw history: a row for each node in the order in which
// they run, and a lane for each live tensor. It stays narrow however long the graph is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace midge::host {

struct LaneRow {
  std::vector<int32_t> reads;  // A tensor that no earlier row writes gets no edge.
  std::vector<int32_t> writes;
};

struct LaneLayout {
  struct Edge {
    size_t from;  // Rows.
    size_t to;
    size_t lane;  // In which it passes the rows between. No node lies there.
  };

  std::vector<size_t> lanes;  // Of each row's node.
  std::vector<Edge> edges;
  size_t width = 0;
};

LaneLayout LayOutLanes(const std::vector<LaneRow>& rows);

}  // namespace midge::host
