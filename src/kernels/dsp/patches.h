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
  // In the input: from the end of one such row to the next, and from one window to the next.
  [[nodiscard]] MIDGE_INLINE uint32_t gap() const { return gap_; }
  [[nodiscard]] MIDGE_INLINE uint32_t step() const { return step_; }

  // If the next `count` windows are side by side, and each of their rows lies in one piece in the
  // input, passes them and returns the first one's start. If not, returns null.
  MIDGE_INLINE const int8_t* TakeInPlace(int32_t count) {
    if (left_ < 0 || left_ + (count - 1) * stride_ >= inner_end_) return nullptr;
    const auto* start = reinterpret_cast<const int8_t*>(corner_);
    Advance(count);
    return start;
  }

  // Passes the next window, and copies its rows one after another with the zero point for padding.
  void Gather(int8_t* patch);

  // Passes the next window, and returns it in place or else gathered, with the gap that it has.
  const int8_t* Take(int8_t* patch, uint32_t& gap);

 private:
  [[nodiscard]] MIDGE_INLINE const ConvShape& shape() const { return params_.shape; }
  MIDGE_INLINE void Advance(int32_t count) {
    corner_ += uintptr_t{Bits(count)} * step_;
    left_ += count * stride_;
    if (left_ == left_end_) StartRow(row_ + 1, 0);
  }
  void StartRow(int32_t row, int32_t column);

  const ConvInt8Params& params_;
  const int8_t* input_;
  // The address of the window's first tap. In the padding it is no object's, so it is no pointer.
  uintptr_t corner_;
  int32_t row_;  // Counted through all the images.
  int32_t top_;
  int32_t left_;
  int32_t left_end_;
  int32_t inner_end_;  // In this row, the windows from a left_ of 0 up to this are in place.
  int32_t stride_;
  uint32_t step_;
  uint32_t row_bytes_;
  uint32_t gap_;
};

}  // namespace midge::dsp
