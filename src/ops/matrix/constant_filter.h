// What the values of a constant int8 filter prove about each of its output channels.
#pragma once

#if defined(MIDGE_HOST_TOOLS)

#include "ops/matrix/int8_layer.h"

namespace midge {

struct FilterUnit {
  [[nodiscard]] int8_t weight(uint32_t index) const {
    return weights != nullptr ? weights[index] : int8_t{0};
  }

  const int8_t* weights;  // Null for all zeros.
  int32_t bias;           // For inputs that still have their zero point in them.
  Scale scale;
  // No input takes the sum, bias included, past these.
  int64_t least_sum;
  int64_t greatest_sum;
  // Whether the rounding of a negative half can show in the output.
  bool keeps_negatives;
};

// Its output channels lie along axis 0, and its scales are below 1.
class ConstantFilter {
 public:
  ConstantFilter(const Node& node, const Int8Layer& layer, const Int8Levels& levels);

  // Whether the filter and the bias are in the model. The units can be read only then.
  [[nodiscard]] bool known() const { return weights_ != nullptr; }
  [[nodiscard]] uint32_t units() const { return units_; }
  [[nodiscard]] uint32_t depth() const { return depth_; }

  [[nodiscard]] FilterUnit AsStored(uint32_t index) const;
  // The same, but a unit whose output never changes becomes a small one with that output. Pruning
  // leaves such units with extreme biases and scales.
  FilterUnit operator[](uint32_t index) const;

 private:
  [[nodiscard]] int32_t OutputOf(int64_t sum, Scale scale) const;

  const OutputScales& scales_;
  const int8_t* weights_ = nullptr;
  const int32_t* bias_ = nullptr;
  uint32_t units_;
  uint32_t depth_;
  Int8Levels levels_;
};

}  // namespace midge

#endif
