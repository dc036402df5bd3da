#include "ops/matrix/weights.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/portable/unpack_int4.h"
#include "ops/quantization.h"

namespace midge {

Layer LayerOf(const Node& node) {
  return {node.input(0), node.input(1), node.input(2), node.output(0)};
}

bool CheckBias(Node& node, const Tensor& bias, uint32_t channels, Type type) {
  if (!bias.present()) return true;
  MIDGE_TRY(node.RequireType(bias, type));
  return bias.count == channels ||
         node.Fail(Reason::kBiasCount, bias, static_cast<int32_t>(channels),
                   static_cast<int32_t>(bias.count));
}

bool OutputScales::Read(Node& node, const Layer& layer, uint32_t axis) {
  return ReadEnds(node, layer.input, layer.output) && ReadFilter(node, layer.filter, axis);
}

bool OutputScales::ReadEnds(Node& node, const Tensor& input, const Tensor& output) {
  input_ = input.scale;
  output_ = output.scale;
  return node.RequireQuantized(input) && node.RequireQuantized(output);
}

Scale OutputScales::Of(float filter_scale) const {
  return float_product_ ? ScaleOfRatio(input_ * filter_scale, 1, output_)
                        : ScaleOfRatio(input_, filter_scale, output_);
}

float OutputScales::LargestOfFilter() const {
  float largest = 0;
  for (const float scale : filter_) largest = Max(largest, scale);
  return largest;
}

void OutputScales::Fill(void* table, uint32_t count, bool fast) const {
  static_assert(sizeof(Scale) == sizeof(dsp::FastScale));
  for (uint32_t channel = 0; table != nullptr && channel < count; ++channel) {
    const Scale scale = Of(filter_[per_channel() ? channel : 0]);
    if (fast) {
      static_cast<dsp::FastScale*>(table)[channel] =
          dsp::MakeFastScale(scale.multiplier, scale.shift);
    } else {
      static_cast<Scale*>(table)[channel] = scale;
    }
  }
}

bool OutputScales::FitFastScales() const {
  // A hair below one half, to which a multiplier could round up.
  return input_ * LargestOfFilter() < 0.499F * output_;
}

bool ReadInt8Levels(Node& node, const Tensor& input, const Tensor& output,
                    uint32_t activation_field, Int8Levels& levels) {
  Range<int32_t> range;
  MIDGE_TRY(node.RequireType(output, Type::kInt8));
  MIDGE_TRY(ActivationRange(node, activation_field, output, range));
  levels = {static_cast<int8_t>(input.zero_point), static_cast<int8_t>(output.zero_point),
            static_cast<int8_t>(range.min), static_cast<int8_t>(range.max)};
  return true;
}

bool UnpackInt4Filter(Node& node, Tensor& filter) {
  const Ref packed = filter.ref;
  filter.ref = node.Scratch(filter.count);
  filter.type = Type::kInt8;
  return node.Emit(MIDGE_KERNEL(portable::UnpackInt4), portable::UnpackInt4Params{filter.count},
                   packed, filter);
}

}  // namespace midge
