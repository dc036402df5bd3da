#pragma once

#include "kernels/fixed_point.h"
#include "ops/plan_layout.h"

namespace midge {

// What is left of one call's cycles.
class Budget {
 public:
  explicit Budget(uint32_t cycles) : whole_(cycles), left_(cycles) {}

  // How many of a step's remaining units to run now. Every call runs at least one.
  uint32_t Spend(const Step& step, uint32_t remaining) {
    if (whole_ == MIDGE_NO_BUDGET) return remaining;
    const uint32_t unit_cycles = Max<uint32_t>(step.unit_cycles, 1);
    uint32_t units = left_ / unit_cycles;
    if (units < remaining) {
      // Kernels take pixels in twos or fours, and pay for each start, so slivers are dear.
      units = left_ < whole_ / 4           ? 0
              : kTakesFours || units >= 16 ? (units + 2) & ~3U
                                           : (units + 1) & ~1U;
      if (units == 0 && fresh_) units = kTakesFours ? 4 : 1;
    }
    units = Min(units, remaining);
    fresh_ = false;
    left_ -= Min(left_, units * unit_cycles);
    left_ -= Min(left_, kStepCycles);
    return units;
  }

 private:
  static constexpr uint32_t kStepCycles = 100;
  // The scalar convolution takes as long for one pixel as for four.
  static constexpr bool kTakesFours = kNativeIsa == Isa::kThumb1 || kNativeIsa == Isa::kRv32;

  uint32_t whole_;
  uint32_t left_;
  bool fresh_ = true;
};

}  // namespace midge
