#include "report/lanes.h"

#include <map>
#include <set>

namespace midge::host {

LaneLayout LayOutLanes(const std::vector<LaneRow>& rows) {
  std::map<int32_t, size_t> last_reader;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const int32_t tensor : rows[row].reads) last_reader[tensor] = row;
  }

  LaneLayout layout;
  std::set<size_t> free_lanes;
  const auto take_lane = [&] {
    return free_lanes.empty() ? layout.width++ : free_lanes.extract(free_lanes.begin()).value();
  };
  struct Live {
    size_t writer;
    size_t lane;
  };
  std::map<int32_t, Live> live;

  for (size_t row = 0; row < rows.size(); ++row) {
    for (const int32_t tensor : std::set(rows[row].reads.begin(), rows[row].reads.end())) {
      const auto found = live.find(tensor);
      if (found == live.end()) continue;
      layout.edges.push_back({found->second.writer, row, found->second.lane});
      if (last_reader[tensor] != row) continue;
      free_lanes.insert(found->second.lane);
      live.erase(found);
    }
    layout.lanes.push_back(take_lane());
    // The first result that anything reads takes it again.
    free_lanes.insert(layout.lanes.back());
    for (const int32_t tensor : rows[row].writes) {
      if (last_reader[tensor] > row && !live.count(tensor)) live[tensor] = {row, take_lane()};
    }
  }
  return layout;
}

}  // namespace midge::host
