#include "plan/planner.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <vector>

#include "plan/regions.h"

namespace midge {
namespace {

// Buffers in order of birth, stored as the planner wants them.
class Graph {
 public:
  // `trails` counts back from the new buffer.
  void Add(uint32_t bytes, uint32_t first, uint32_t last, uint8_t trails = 0, uint32_t lead = 0,
           uint8_t also_trails = 0) {
    list_.push_back({bytes,
                     0,
                     lead,
                     static_cast<uint16_t>(first),
                     static_cast<uint16_t>(last),
                     {trails, also_trails},
                     0,
                     0,
                     0});
  }

  uint32_t Plan() {
    std::reverse(list_.begin(), list_.end());
    const uint32_t bytes = PlanBuffers({list_.data() + list_.size(), size()});
    std::reverse(list_.begin(), list_.end());
    return bytes;
  }

  // The buffers keep their sizes, and their offsets include their regions' bases.
  uint32_t PlanIn(std::vector<Region>& regions) {
    std::vector<Buffer> planned(list_.rbegin(), list_.rend());
    const Buffers buffers(planned.data() + planned.size(), size());
    const uint32_t rest = PlanRegions(buffers, regions.data(), regions.size(), PlanBuffers);
    for (uint32_t i = 0; i < size(); ++i) list_[i].offset = buffers[i].offset;
    return rest;
  }

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(list_.size()); }
  const Buffer& operator[](uint32_t number) const { return list_[number]; }

  [[nodiscard]] bool Collide(uint32_t earlier, uint32_t later) const {
    const Buffer& a = list_[earlier];
    const Buffer& b = list_[later];
    if (a.bytes == 0 || b.bytes == 0 || a.last < b.first) return false;
    if (a.offset + a.bytes <= b.offset || b.offset + b.bytes <= a.offset) return false;
    const bool allowed = later - earlier == b.trails[0] || later - earlier == b.trails[1];
    return !(allowed && a.last == b.first && b.offset + b.lead <= a.offset);
  }

 private:
  std::vector<Buffer> list_;
};

uint32_t Below(uint32_t limit) {
  return *rc::gen::resize(100, rc::gen::inRange<uint32_t>(0, limit));
}

Graph RandomGraph() {
  Graph graph;
  const uint32_t count = Below(60);
  const uint32_t largest = Below(2) == 0 ? 8 : 4000;
  uint32_t time = 0;
  for (uint32_t i = 0; i < count; ++i) {
    time += Below(4) != 0 ? 1 : 0;
    const uint32_t life = Below(5) == 0 ? Below(20) : Below(3);
    const uint32_t bytes = Below(largest) * 16;
    const auto trailed = [&] { return static_cast<uint8_t>(Below(std::min(i, 3U) + 1)); };
    const uint8_t trails = trailed();
    const uint32_t lead = Below(2) == 0 ? 0 : Below(largest / 4) * 16;
    graph.Add(bytes, time, time + life, trails, lead, trailed());
  }
  return graph;
}

RC_GTEST_PROP(Regions, EachBufferLiesInsideOneAndCollidesWithNone, ()) {
  Graph graph = RandomGraph();
  const uint32_t whole = Graph(graph).Plan();
  std::vector<Region> regions(Below(4));
  for (uint32_t i = 0; i < regions.size(); ++i) {
    regions[i] = {Below(whole + 16), (i + 1) * kMaxPlanBytes, 0};
  }
  const uint32_t rest = graph.PlanIn(regions);
  for (const Region& region : regions) {
    RC_ASSERT(region.used <= region.capacity);
    RC_ASSERT(region.capacity < whole || regions.size() > 1 || rest == 0);
  }
  for (uint32_t later = 0; later < graph.size(); ++later) {
    const uint32_t region = graph[later].offset / kMaxPlanBytes;
    RC_ASSERT(region <= regions.size());
    RC_ASSERT(graph[later].offset % kMaxPlanBytes + graph[later].bytes <=
              (region == 0 ? rest : regions[region - 1].used));
    for (uint32_t earlier = 0; earlier < later; ++earlier)
      RC_ASSERT(!graph.Collide(earlier, later));
  }
}

TEST(Regions, ScratchGivesWayToABufferThatFitsNowhereElse) {
  for (const uint32_t fast_bytes : {1024U, 1088U}) {
    Graph graph;
    graph.Add(1024, 0, 2);
    graph.Add(64, 1, 1);
    std::vector<Region> regions = {{fast_bytes, kMaxPlanBytes, 0}, {512, 2 * kMaxPlanBytes, 0}};
    EXPECT_EQ(graph.PlanIn(regions), 0);
    EXPECT_EQ(graph[1].offset / kMaxPlanBytes, fast_bytes == 1024 ? 2 : 1);
  }
}

RC_GTEST_PROP(Planner, NoTwoLiveBuffersCollide, ()) {
  for (int repeat = 0; repeat < 5; ++repeat) {
    Graph graph = RandomGraph();
    const uint32_t count = graph.size();
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; ++i) sum += graph[i].bytes;
    const uint32_t bytes = graph.Plan();
    RC_ASSERT(bytes <= sum);
    for (uint32_t later = 0; later < count; ++later) {
      RC_ASSERT(graph[later].offset % 16 == 0U);
      RC_ASSERT(graph[later].offset + graph[later].bytes <= bytes);
      for (uint32_t earlier = 0; earlier < later; ++earlier)
        RC_ASSERT(!graph.Collide(earlier, later));
    }
  }
}

TEST(Planner, AChainInPlaceTakesOneBuffer) {
  Graph graph;
  for (uint32_t i = 0; i < 20000; ++i) graph.Add(1024, i, i + 1, i != 0 ? 1 : 0);
  EXPECT_EQ(graph.Plan(), 1024U);
}

TEST(Planner, AChainWithNoOverlapTakesTwo) {
  Graph graph;
  for (uint32_t i = 0; i < 100; ++i) graph.Add(1024, i, i + 1);
  EXPECT_EQ(graph.Plan(), 2048U);
}

TEST(Planner, LeadsAddUpAlongAChain) {
  Graph graph;
  for (uint32_t i = 0; i < 4; ++i) graph.Add(8000, i, i + 1, i != 0 ? 1 : 0, 64);
  EXPECT_EQ(graph.Plan(), 8000U + 3 * 64);
}

TEST(Planner, AnInputThatIsReadLaterIsNotOverlapped) {
  Graph graph;
  graph.Add(256, 0, 2);
  graph.Add(256, 1, 2, 1);
  EXPECT_EQ(graph.Plan(), 512U);
}

TEST(Planner, PlacingBySizeBeatsPlacingInTime) {
  Graph graph;
  graph.Add(16, 0, 1);
  graph.Add(16, 1, 2);
  graph.Add(64, 2, 3);
  EXPECT_EQ(graph.Plan(), 80U);
}

// Overlapping at every step would drift to 46 KB. One step without overlap makes room for the
// expansion.
TEST(Planner, GivesUpAnOverlapToMakeRoomForALaterOne) {
  Graph graph;
  graph.Add(27648, 0, 1);
  graph.Add(18432, 1, 2, 1, 128);
  graph.Add(18432, 2, 3, 1, 512);
  graph.Add(36864, 3, 4, 1, 18432 + 64);
  graph.Add(9216, 4, 5, 1, 64);
  EXPECT_LE(graph.Plan(), 38000U);
}

TEST(Planner, ThousandsOfLiveBuffersAreStacked) {
  Graph graph;
  for (uint32_t i = 0; i < 2000; ++i) graph.Add(16, i, 2000);
  EXPECT_EQ(graph.Plan(), 2000U * 16);
  for (uint32_t i = 1; i < graph.size(); ++i) EXPECT_FALSE(graph.Collide(i - 1, i));
}

TEST(Planner, RefusesMoreThanItsLimit) {
  Graph graph;
  for (uint32_t i = 0; i < 40; ++i) graph.Add(kMaxPlanBytes - 16, i, 40);
  EXPECT_GT(graph.Plan(), kMaxPlanBytes);
}

}  // namespace
}  // namespace midge
