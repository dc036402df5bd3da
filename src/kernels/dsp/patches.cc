#include "kernels/dsp/patches.h"

#include "kernels/fixed_point.h"

namespace midge::dsp {
namespace {

// Runs are short, so these move whole words, of which the last overlaps the one before it.

MIDGE_INLINE void CopyRun(int8_t* to, const int8_t* from, uint32_t bytes) {
  if (bytes >= 4) {
    const int8_t* last = from + bytes - 4;
    StoreWord(to + bytes - 4, LoadWord(last));
    if (bytes == 4) return;
    do {
      StoreWord(to, LoadWord(from));
      to += 4;
      from += 4;
    } while (from < last);
  } else {
    to[0] = from[0];
    to[bytes / 2] = from[bytes / 2];
    to[bytes - 1] = from[bytes - 1];
  }
}

MIDGE_INLINE void FillRun(int8_t* to, int32_t pattern, uint32_t bytes) {
  if (bytes >= 4) {
    int8_t* last = to + bytes - 4;
    StoreWord(last, pattern);
    for (; to < last; to += 4) StoreWord(to, pattern);
  } else {
    to[0] = to[bytes / 2] = to[bytes - 1] = static_cast<int8_t>(pattern);
  }
}

uint32_t InnerPositions(const WindowAxis& axis) {
  return Bits(Max<int32_t>(axis.input - (axis.taps - 1) * axis.dilation, 0));
}

MIDGE_INLINE uint32_t ImageBytes(const ConvShape& shape) {
  return Bits(shape.window.y.input * shape.window.x.input) * shape.input_channels;
}

// Whether the taps of a row read adjacent bytes.
MIDGE_INLINE bool RowsAreWhole(const ConvShape& shape) {
  return shape.window.x.taps == 1 || (shape.window.x.dilation == 1 && shape.groups == 1);
}

}  // namespace

Patches::Patches(const ConvInt8Params& params, const int8_t* input, uint32_t pixel)
    : params_(params) {
  const auto& [y, x] = shape().window;
  const int32_t row = Signed(pixel) / x.output;
  image_ = input + Bits(row / y.output) * ImageBytes(shape());
  top_ = row % y.output * y.stride - y.padding;
  left_ = Signed(pixel) % x.output * x.stride - x.padding;
  left_end_ = x.output * x.stride - x.padding;
  inner_rows_ = InnerPositions(y);
  inner_columns_ = RowsAreWhole(shape()) ? InnerPositions(x) : 0;
  row_bytes_ = Bits(x.taps) * (shape().input_channels / shape().groups);
  pitch_ = Bits(y.dilation) * Bits(x.input) * shape().input_channels;
}

void Patches::NextRow() {
  const auto& [y, x] = shape().window;
  left_ = -x.padding;
  top_ += y.stride;
  if (top_ != y.output * y.stride - y.padding) return;
  top_ = -y.padding;
  // After the last image this would point past the input, by the group's first channel.
  image_ =
      reinterpret_cast<const int8_t*>(reinterpret_cast<uintptr_t>(image_) + ImageBytes(shape()));
}

void Patches::Gather(int8_t* patch) const {
  const int8_t* from = InPlace();
  if (from == nullptr) return GatherAtEdge(patch);
  const uint32_t bytes = row_bytes_;
  const uint32_t pitch = pitch_;
  for (int32_t rows = shape().window.y.taps;; patch += bytes, from += pitch) {
    CopyRun(patch, from, bytes);
    if (--rows == 0) break;
  }
}

MIDGE_NOINLINE void Patches::GatherAtEdge(int8_t* patch) const {
  const auto& [y, x] = shape().window;
  const uint32_t channels = shape().input_channels;
  const uint32_t tap_bytes = row_bytes_ / Bits(x.taps);
  FillRun(patch, AllBytes(params_.levels.input_zero_point), row_bytes_ * Bits(y.taps));

  // Each turn copies, for every row, the longest run of taps that is in one piece.
  for (int32_t tap = 0, taps = 1; tap < x.taps; tap += taps) {
    const int32_t column = left_ + tap * x.dilation;
    if (column >= x.input) return;
    if (column < 0) continue;
    if (RowsAreWhole(shape())) taps = Min(x.taps - tap, x.input - column);
    int8_t* to = patch + Bits(tap) * tap_bytes;
    for (int32_t rows = y.taps, row = top_; rows != 0; --rows, row += y.dilation) {
      if (Bits(row) < Bits(y.input)) {
        CopyRun(to, image_ + Bits(row * x.input + column) * channels, Bits(taps) * tap_bytes);
      }
      to += row_bytes_;
    }
  }
}

}  // namespace midge::dsp
