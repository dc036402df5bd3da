// The rules and the table of a compiled model's 3x3 depthwise layers on the DSP extension.
#if defined(MIDGE_HOST_TOOLS)

#include "ops/spatial/depthwise_integer.h"
#include "ops/spatial/depthwise_tiling.h"

namespace midge {
namespace {

constexpr uint32_t kSide = 3;

// The layout that kernels/dsp/depthwise_filter.h describes.
struct PackedRecord {
  int32_t bias;
  int32_t factor;
  int32_t offset;
  struct {
    int16_t taps[kSide];
    int16_t link;
  } segments[kSide];
};
static_assert(sizeof(PackedRecord) == dsp::kPackedRecordBytes);

// Records take twice the flash of the weights, biases and scales that they replace, and layers that
// do not pack then need a second set of loops. Small tiles, which save RAM, gain the most from
// them.
bool RepaysItsFlash(Goal goal) { return goal == Goal::kSpeed || goal == Goal::kRam; }

class RecordMaker {
 public:
  RecordMaker(const Node& node, const IntegerDepthwise& layer)
      : layer_(layer),
        weights_(node.data<int8_t>(node.input(1))),
        biases_(node.data<int32_t>(node.input(2))) {}

  // Where negatives clamp, TFLM's two roundings of sum * multiplier / 2^(31 + s) are the one floor
  // of (sum * multiplier + 2^30 + 2^(30 + s)) / 2^(31 + s). Scaling the sum up by 2^up, with up at
  // least 2, moves both constants into the product's high word and makes the shift kPackedShift.
  // Returns false if that would overflow.
  bool Make(uint32_t channel, PackedRecord& record) const {
    const auto& [shape, levels, tiling] = layer_.params;
    const Scale scale = layer_.scales[channel];
    const int32_t up = dsp::kPackedShift + 1 + scale.shift;
    if (up < 2 || scale.shift >= 0) return false;
    const int64_t gain = int64_t{1} << up;

    const int64_t bias = biases_ != nullptr ? biases_[channel] * gain : 0;
    int64_t largest_sum = Max(bias, -bias);
    const int32_t line_bytes = 2 * tiling.pitch * dsp::Across(layer_.params).dilation;
    for (uint32_t line = 0; line < kSide; ++line) {
      for (uint32_t tap = 0; tap < kSide; ++tap) {
        const uint32_t place = tiling.transposed != 0 ? tap * kSide + line : line * kSide + tap;
        const int64_t weight = weights_[place * shape.output_channels + channel] * gain;
        if (weight < INT16_MIN || weight > INT16_MAX) return false;
        largest_sum += UINT8_MAX * Max(weight, -weight);
        record.segments[line].taps[tap] = static_cast<int16_t>(weight);
      }
      const bool last = line == kSide - 1;
      record.segments[line].link = static_cast<int16_t>(last ? -2 * line_bytes : line_bytes);
    }
    record.bias = static_cast<int32_t>(bias);
    record.factor = scale.multiplier;
    record.offset =
        (1 << (up - 2)) + (2 * levels.output_zero_point + 1) * (1 << (dsp::kPackedShift - 1));
    return largest_sum <= INT32_MAX;
  }

 private:
  const IntegerDepthwise& layer_;
  const int8_t* weights_;
  const int32_t* biases_;
};

}  // namespace

Packing PackDepthwise(Node& node, IntegerDepthwise& layer) {
  const Target target = node.target();
  const auto& [shape, levels, tiling] = layer.params;
  const bool known = SpaceOf(layer.filter) == kModelSpace &&
                     (layer.bias == Ref::kAbsent || SpaceOf(layer.bias) == kModelSpace);
  if (!target.compiled || !known || levels.min < levels.output_zero_point ||
      !RepaysItsFlash(target.goal) ||
      ChooseTiling({sizeof(int8_t), 2, target.goal, true}, layer.params) >= ByPixelCost(shape) ||
      !Is3x3(tiling)) {
    return Packing::kDeclined;
  }
  const RecordMaker maker(node, layer);
  for (uint32_t channel = 0; channel < shape.output_channels; ++channel) {
    PackedRecord record;
    if (!maker.Make(channel, record)) return Packing::kDeclined;
  }
  auto* records = node.NewTable<PackedRecord>(shape.output_channels, layer.filter);
  for (uint32_t channel = 0; records != nullptr && channel < shape.output_channels; ++channel) {
    maker.Make(channel, records[channel]);
  }
  layer.bias = Ref::kAbsent;
  return PackingOf(
      EmitTiledDepthwise(node, MIDGE_KERNEL(dsp::PackedDepthwise3x3Int8), layer, Ref::kAbsent));
}

}  // namespace midge

#endif
