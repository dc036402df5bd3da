#include "kernels/dsp/patches.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"

namespace midge::dsp {
namespace {

// Runs are short, so this moves two words at a time, of which the last may overlap those before.

MIDGE_INLINE void CopyWords(int8_t* to, const int8_t* from, uint32_t second) {
  const int32_t first_word = LoadWord(from);
  const int32_t second_word = LoadWord(from + second);
  StoreWord(to, first_word);
  StoreWord(to + second, second_word);
}

MIDGE_INLINE void CopyRun(int8_t* to, const int8_t* from, uint32_t bytes) {
  if (bytes > 8) {
    const int8_t* last = from + bytes - 8;
    int8_t* last_to = to + bytes - 8;
    do {
      CopyWords(to, from, 4);
      to += 8;
      from += 8;
    } while (from < last);
    CopyWords(last_to, last, 4);
  } else if (bytes >= 4) {
    CopyWords(to, from, bytes - 4);
  } else {
    to[0] = from[0];
    to[bytes / 2] = from[bytes / 2];
    to[bytes - 1] = from[bytes - 1];
  }
}

// For offsets that may be negative, or vast and never used: both wrap.
MIDGE_INLINE uintptr_t Wide(int32_t value) { return static_cast<uintptr_t>(value); }

MIDGE_INLINE int32_t InnerPositions(const WindowAxis& axis) {
  return axis.input - (axis.taps - 1) * axis.dilation;
}

// Whether the taps of a row read adjacent bytes.
MIDGE_INLINE bool RowsAreWhole(const ConvShape& shape) {
  return shape.window.x.taps == 1 || (shape.window.x.dilation == 1 && shape.groups == 1);
}

}  // namespace

Patches::Patches(const ConvInt8Params& params, const int8_t* input, uint32_t pixel)
    : params_(params), input_(input) {
  const auto& [y, x] = shape().window;
  const uint32_t channels = shape().input_channels;
  stride_ = x.stride;
  step_ = Bits(x.stride) * channels;
  left_end_ = x.output * x.stride - x.padding;
  row_bytes_ = Bits(x.taps) * (channels / shape().groups);
  gap_ = Bits(y.dilation) * Bits(x.input) * channels - row_bytes_;
  StartRow(Signed(pixel) / x.output, Signed(pixel) % x.output);
}

void Patches::StartRow(int32_t row, int32_t column) {
  const auto& [y, x] = shape().window;
  row_ = row;
  top_ = row % y.output * y.stride - y.padding;
  left_ = column * x.stride - x.padding;
  const bool inner = top_ >= 0 && top_ < InnerPositions(y) && RowsAreWhole(shape());
  inner_end_ = inner ? Min(InnerPositions(x), left_end_) : 0;
  const uintptr_t input_row = Wide(row / y.output) * Wide(y.input) + Wide(top_);
  corner_ = reinterpret_cast<uintptr_t>(input_) +
            (input_row * Wide(x.input) + Wide(left_)) * shape().input_channels;
}

const int8_t* Patches::Take(int8_t* patch, uint32_t& gap) {
  const int8_t* start = TakeInPlace(1);
  gap = start != nullptr ? gap_ : 0;
  if (start != nullptr) return start;
  Gather(patch);
  return patch;
}

void Patches::Gather(int8_t* patch) {
  const auto& [y, x] = shape().window;
  const uint32_t tap_bytes = row_bytes_ / Bits(x.taps);
  if (left_ < 0 || left_ >= inner_end_) {
    portable::FillBytes(patch, Bits(AllBytes(params_.levels.input_zero_point)),
                        row_bytes_ * Bits(y.taps));
  }
  const uintptr_t pitch = Wide(y.dilation) * Wide(x.input) * shape().input_channels;

  // Each turn copies, for every row, the longest run of taps that is in one piece.
  for (int32_t tap = 0, taps = 1; tap < x.taps; tap += taps) {
    const int32_t column = left_ + tap * x.dilation;
    if (column >= x.input) break;
    if (column < 0) continue;
    if (RowsAreWhole(shape())) taps = Min(x.taps - tap, x.input - column);
    int8_t* to = patch + Bits(tap) * tap_bytes;
    uintptr_t from = corner_ + Wide(column - left_) * shape().input_channels;
    for (int32_t rows = y.taps, row = top_; rows != 0; --rows, row += y.dilation) {
      if (Bits(row) < Bits(y.input)) {
        CopyRun(to, reinterpret_cast<const int8_t*>(from), Bits(taps) * tap_bytes);
      }
      to += row_bytes_;
      from += pitch;
    }
  }
  Advance(1);
}

}  // namespace midge::dsp
