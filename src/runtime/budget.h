#pragma once

#include "kernels/fixed_point.h"
#include "ops/plan_layout.h"

namespace midge {

// What is left of one call's cycles.
class Budget {
 public:
  explicit Budget(uint32_t cycles) : whole_(cycles), left_(Min(cycles, kMostCycles)) {}

  // How many of a step's remaining units to run now. Every call runs at least one.
  uint32_t Spend(const Step& step, uint32_t remaining) {
    if (whole_ == MIDGE_NO_BUDGET) return remaining;
    const uint32_t unit_cycles = Max<uint32_t>(step.pacing.unit_cycles, 1);
    const uint32_t grain = step.pacing.grain();
    uint32_t units = left_ < unit_cycles ? 0 : NearestCount(grain * unit_cycles) * grain;
    // Kernels pay for each start, so slivers are dear.
    if (units < remaining && left_ < whole_ / 4) units = 0;
    if (units == 0 && fresh_) units = grain;
    units = Min(units, remaining);
    fresh_ = false;
    left_ -= Min(left_, units * unit_cycles);
    left_ -= Min(left_, kStepCycles);
    return units;
  }

 private:
  static constexpr uint32_t kStepCycles = 100;
  static constexpr uint32_t kMostCycles = INT32_MAX;  // So that rounding up cannot overflow.

  [[nodiscard]] uint32_t NearestCount(uint32_t cycles_each) const {
    return (left_ + cycles_each / 2) / cycles_each;
  }

  uint32_t whole_;
  uint32_t left_;
  bool fresh_ = true;
};

}  // namespace midge
