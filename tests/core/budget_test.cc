#include "runtime/budget.h"

#include <gtest/gtest.h>

namespace midge {
namespace {

uint32_t FirstSlice(uint32_t budget, Pacing pacing) {
  Step step = {};
  step.pacing = pacing;
  return Budget(budget).Spend(step, 1000);
}

TEST(Budget, TakesTheNearestMultipleOfTheStepsGrain) {
  EXPECT_EQ(FirstSlice(7000, {1000, 0, 0}), 7U);
  EXPECT_EQ(FirstSlice(7000, {1000, 2, 0}), 6U);
  EXPECT_EQ(FirstSlice(7000, {1000, 3, 0}), 8U);
}

TEST(Budget, RunsOneGrainOfUnitsThatOutlastIt) {
  EXPECT_EQ(FirstSlice(7000, {90000, 0, 0}), 1U);
  EXPECT_EQ(FirstSlice(7000, {90000, 1, 0}), 2U);
}

TEST(Budget, CountsRightAtTheLargestNumbers) {
  EXPECT_EQ(FirstSlice(MIDGE_NO_BUDGET - 1, {1, 0, 0}), 1000U);
  EXPECT_EQ(FirstSlice(MIDGE_NO_BUDGET - 1, {Pacing::kMaxUnitCycles, 7, 0}), 8U);
}

}  // namespace
}  // namespace midge
