// Walks a convolution's output pixels, and finds or gathers the input values under each window.
#pragma once

#include <stdint.h>

#include "kernels/dsp/simd.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

class Patches {
 public:
  // Starts at that output pixel. `input` points at the first channel of the group.
  Patches(const ConvInt8Params& params, const int8_t* input, uint32_t pixel);

  // The values under one row of the filter.
  [[nodiscard]] MIDGE_INLINE uint32_t row_bytes() const { return row_bytes_; }
  // From one such row to the next in the input.
  [[nodiscard]] MIDGE_INLINE uint32_t pitch() const { return pitch_; }

  // The window's first value if each of its rows lies in one piece in the input, or else null.
  [[nodiscard]] MIDGE_INLINE const int8_t* InPlace() const {
    if (Bits(top_) >= inner_rows_ || Bits(left_) >= inner_columns_) return nullptr;
    return image_ + Bits(top_ * shape().window.x.input + left_) * shape().input_channels;
  }

  // Copies the window's rows one after another, with the zero point for padding.
  void Gather(int8_t* patch) const;
  // The same, with no short cut for a window that is in place.
  void GatherAtEdge(int8_t* patch) const;

  MIDGE_INLINE void Advance() {
    left_ += shape().window.x.stride;
    if (left_ == left_end_) NextRow();
  }

 private:
  [[nodiscard]] MIDGE_INLINE const ConvShape& shape() const { return params_.shape; }
  void NextRow();

  const ConvInt8Params& params_;
  const int8_t* image_;
  int32_t top_;
  int32_t left_;
  int32_t left_end_;
  // How many values of top_ and left_, from 0 up, put the window in place.
  uint32_t inner_rows_;
  uint32_t inner_columns_;
  uint32_t row_bytes_;
  uint32_t pitch_;
};

}  // namespace midge::dsp
