#include "midge/bisect.h"

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <set>

namespace {

using Nodes = std::set<int32_t>;

// Tells a monitor of one run in which each node has two steps. A crash ends it early.
bool Survives(midge_monitor* monitor, int32_t count,
              const std::function<bool(const Nodes&)>& crashes, Nodes* ran = nullptr) {
  Nodes own;
  Nodes& nodes = ran != nullptr ? *ran : own;
  midge_event event = {};
  event.moment = MIDGE_RUN_BEGINS;
  monitor->notify(monitor, &event);
  for (int32_t step = 0; step < 2 * count; ++step) {
    event = {MIDGE_STEP_BEGINS, {step, 0, step / 2}, false, {}, nullptr};
    monitor->notify(monitor, &event);
    if (step % 2 == 1) {
      EXPECT_EQ(event.skip, nodes.count(step / 2) == 0) << "half a node ran";
    }
    if (event.skip) continue;
    nodes.insert(step / 2);
    if (step % 2 == 1 && crashes(nodes)) return false;
  }
  return true;
}

midge_bisect_result Search(const std::function<bool(midge_monitor*)>& passes, int garbage = 0xA5) {
  midge_bisection bisection;
  std::memset(&bisection, garbage, sizeof bisection);
  EXPECT_EQ(midge_bisect_result_of(&bisection).outcome, MIDGE_BISECT_SEARCHING);
  for (int boot = 0; boot < 100; ++boot) {
    midge_monitor* monitor = midge_bisect_next(&bisection);
    if (monitor == nullptr) break;
    if (passes(monitor)) midge_bisect_pass(&bisection);
  }
  EXPECT_EQ(midge_bisect_next(&bisection), nullptr) << "the result does not last";
  return midge_bisect_result_of(&bisection);
}

TEST(Bisection, FindsEveryPairOfOriginAndTrigger) {
  for (const int32_t count : {1, 2, 3, 16, 21}) {
    for (int32_t trigger = 0; trigger < count; ++trigger) {
      for (int32_t origin = 0; origin <= trigger; ++origin) {
        const auto both = [&](const Nodes& ran) { return ran.count(origin) && ran.count(trigger); };
        const auto crashes_at_once = [&](midge_monitor* trial) {
          return Survives(trial, count, both);
        };
        const auto fails_afterwards = [&](midge_monitor* trial) {
          Nodes ran;
          return Survives(
                     trial, count, [](const Nodes&) { return false; }, &ran) &&
                 !both(ran);
        };
        for (const midge_bisect_result& result :
             {Search(crashes_at_once), Search(fails_afterwards, 0)}) {
          ASSERT_EQ(result.outcome, MIDGE_BISECT_FOUND);
          ASSERT_EQ(result.trigger.node, trigger);
          ASSERT_EQ(result.origin.node, origin);
          ASSERT_LE(result.trials, 2 + 2 * 5U);
        }
      }
    }
  }
}

TEST(Bisection, SaysWhenNoNodeIsToBlame) {
  const auto never = [](const Nodes&) { return false; };
  EXPECT_EQ(Search([&](midge_monitor* trial) { return Survives(trial, 9, never); }).outcome,
            MIDGE_BISECT_NO_FAULT);
  EXPECT_EQ(Search([&](midge_monitor* trial) { return !Survives(trial, 9, never); }).outcome,
            MIDGE_BISECT_NOT_THE_MODEL);
}

TEST(Bisection, FindsAFaultThatNeedsSeveralInvokes) {
  const midge_bisect_result result = Search([](midge_monitor* trial) {
    int invoke = 0;
    const auto crashes = [&](const Nodes& ran) { return invoke == 2 && ran.count(3) != 0; };
    while (invoke < 3 && Survives(trial, 9, crashes)) ++invoke;
    return invoke == 3;
  });
  EXPECT_EQ(result.trigger.node, 3);
  EXPECT_EQ(result.origin.node, 3);
}

TEST(Skipper, SkipsTheListedNodesOfTheirOwnSubgraph) {
  const midge_node_id list[] = {{0, 1}, {1, 2}, {0, 3}};
  midge_skipper skipper;
  Nodes ran;
  Survives(
      midge_skip_nodes(&skipper, list, 3), 5, [](const Nodes&) { return false; }, &ran);
  EXPECT_EQ(ran, (Nodes{0, 2, 4}));
}

}  // namespace
