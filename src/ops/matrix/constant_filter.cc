#include "ops/matrix/constant_filter.h"

#if defined(MIDGE_HOST_TOOLS)

namespace midge {

ConstantFilter::ConstantFilter(const Node& node, const Int8Layer& layer, const Int8Levels& levels)
    : scales_(layer.scales), levels_(levels) {
  const Tensor filter = node.input(1);
  units_ = filter.dim(0);
  depth_ = filter.count / units_;
  if (SpaceOf(layer.filter) != kModelSpace) return;
  if (layer.bias != Ref::kAbsent) {
    if (SpaceOf(layer.bias) != kModelSpace) return;
    bias_ = node.data<int32_t>(node.input(2));
  }
  weights_ = node.data<int8_t>(filter);
}

FilterUnit ConstantFilter::AsStored(uint32_t index) const {
  const int8_t* weights = weights_ + index * depth_;
  int64_t positive = 0;
  int64_t negative = 0;
  for (uint32_t i = 0; i < depth_; ++i) (weights[i] > 0 ? positive : negative) += weights[i];
  const int64_t bias =
      (bias_ != nullptr ? bias_[index] : 0) - levels_.input_zero_point * (positive + negative);
  const Scale scale = scales_[index];
  return {weights,
          static_cast<int32_t>(bias),
          scale,
          bias + INT8_MIN * positive + INT8_MAX * negative,
          bias + INT8_MAX * positive + INT8_MIN * negative,
          levels_.min < levels_.output_zero_point && scale.multiplier != 0};
}

FilterUnit ConstantFilter::operator[](uint32_t index) const {
  const FilterUnit unit = AsStored(index);
  // The output rises with the sum, so long as nothing wraps.
  if (unit.least_sum < INT32_MIN || unit.greatest_sum > INT32_MAX) return unit;
  const int32_t output = OutputOf(unit.least_sum, unit.scale);
  if (output != OutputOf(unit.greatest_sum, unit.scale)) return unit;

  constexpr Scale kQuarter = {int32_t{1} << 30, -1};
  const int32_t sum = 4 * (output - levels_.output_zero_point);
  return {nullptr, sum, kQuarter, sum, sum, false};
}

int32_t ConstantFilter::OutputOf(int64_t sum, Scale scale) const {
  return Clamp<int32_t>(Requantize(static_cast<int32_t>(sum), scale) + levels_.output_zero_point,
                        levels_.min, levels_.max);
}

}  // namespace midge

#endif
