// What the layers with a filter share: their tensors, output scales and packed weights.
#pragma once

#include <stdint.h>

#include "kernels/fixed_point.h"
#include "kernels/matrix_params.h"
#include "ops/node.h"

namespace midge {

struct Layer {
  Tensor input;
  Tensor filter;
  Tensor bias;  // It may not be present().
  Tensor output;
};

// Of a node whose inputs are in that order.
Layer LayerOf(const Node& node);

// Accepts a bias that is absent, or has `channels` values of `type`.
bool CheckBias(Node& node, const Tensor& bias, uint32_t channels, Type type);

// The input's scale times the filter's, over the output's, for each output channel.
class OutputScales {
 public:
  // Checks the three quantisations. The filter's channels lie along `axis`, which must exist.
  bool Read(Node& node, const Layer& layer, uint32_t axis);
  // Read in two parts, for a caller that does not keep all the tensors on its stack.
  bool ReadEnds(Node& node, const Tensor& input, const Tensor& output);
  bool ReadFilter(Node& node, const Tensor& filter, uint32_t axis) {
    return node.ChannelScales(filter, axis, filter_);
  }

  // With one filter scale, TFLM's dense layer rounds the product to float before it divides.
  void RoundAsDense() { float_product_ = !per_channel(); }

  [[nodiscard]] bool per_channel() const { return filter_.size() > 1; }
  Scale operator[](uint32_t channel) const { return Of(filter_[per_channel() ? channel : 0]); }
  [[nodiscard]] Scale Largest() const { return Of(LargestOfFilter()); }

  // The first `count` channels, as a table of Scale.
  MIDGE_INLINE Ref NewTable(Node& node, uint32_t count) const {
    return NewTable(node, count, false);
  }

  // The same as a table of dsp::FastScale, which not every scale fits.
  [[nodiscard]] bool FitFastScales() const;
  MIDGE_INLINE Ref NewFastTable(Node& node, uint32_t count) const {
    return NewTable(node, count, true);
  }

  // Either of the two. It is inline because set-up has no stack to spare for one more frame.
  MIDGE_INLINE Ref NewTable(Node& node, uint32_t count, bool fast) const {
    Ref ref = Ref::kAbsent;
    Fill(node.NewTable<Scale>(count, ref), count, fast);
    return ref;
  }

 private:
  [[nodiscard]] Scale Of(float filter_scale) const;
  [[nodiscard]] float LargestOfFilter() const;
  void Fill(void* table, uint32_t count, bool fast) const;

  Vector<float> filter_;
  float input_ = 0;
  float output_ = 0;
  bool float_product_ = false;
};

// The zero points of an int8 layer, and the range of the activation in that options field.
bool ReadInt8Levels(Node& node, const Tensor& input, const Tensor& output,
                    uint32_t activation_field, Int8Levels& levels);

// Emits a step that unpacks an int4 filter into scratch, and makes `filter` the int8 one there.
bool UnpackInt4Filter(Node& node, Tensor& filter);

}  // namespace midge
