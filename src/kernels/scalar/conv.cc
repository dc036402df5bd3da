#include "kernels/scalar/conv.h"

#include "kernels/scalar/cursor.h"
#include "kernels/scalar/rows.h"
#include "kernels/scalar/unroll.h"

namespace midge::scalar {
namespace {

using namespace matrix_operand;

// Reads the windows of consecutive output pixels into panels.
class PanelReader {
 public:
  MIDGE_INLINE PanelReader(const ConvShape& shape, const int8_t* input, const int8_t* padding,
                           uint32_t pixel)
      : shape_(shape), input_(input), padding_(padding), next_(Cursor::At(shape.window, pixel)) {}

  // The places of missing pixels repeat the last one.
  MIDGE_NOINLINE void Read(uint32_t pixels, int32_t* panel) {
    const Window& window = shape_.window;
    const auto& [y, x] = window;
    const int32_t span = (y.taps - 1) * y.dilation;
    if (pixels == kPanelPixels && x.dilation == 1 && next_.left >= 0 && next_.top >= 0 &&
        next_.top + span < y.input && FitsRow()) {
      return ReadSideBySide(panel);
    }
    Cursor corners[kPanelPixels];
    for (uint32_t pixel = 0; pixel < kPanelPixels; ++pixel) {
      corners[pixel] = next_;
      if (pixel + 1 < pixels) next_.Advance(window);
    }
    next_.Advance(window);
    for (int32_t down = 0; down <= span; down += y.dilation) {
      panel = ReadRow(corners, down, panel);
    }
  }

 private:
  // Whether the next four windows are in one row of the output, and none ends in the padding.
  [[nodiscard]] MIDGE_INLINE bool FitsRow() const {
    const WindowAxis& x = shape_.window.x;
    if (x.output < int32_t{kPanelPixels}) return false;
    const int32_t last = Min(x.input - x.taps, (x.output - 1) * x.stride - x.padding);
    return next_.left <= last - 3 * x.stride;
  }

  MIDGE_INLINE void ReadSideBySide(int32_t* panel) {
    const Window& window = shape_.window;
    const auto& [y, x] = window;
    const uint32_t channels = shape_.input_channels;
    const uint32_t step = static_cast<uint32_t>(x.stride) * channels;
    uint32_t offset = next_.PixelAt(window, next_.top, next_.left) * channels;
    for (int32_t rows = y.taps; rows != 0; --rows) {
      const int8_t* const first = input_ + offset;
      const int8_t* const values[] = {first, first + step, first + 2 * step, first + 3 * step};
      panel = Interleave(values, static_cast<uint32_t>(x.taps) * channels, panel);
      offset += static_cast<uint32_t>(y.dilation) * static_cast<uint32_t>(x.input) * channels;
    }
    next_.left += 3 * x.stride;
    next_.Advance(window);
  }

  // One row of each window, in runs of taps that cross no edge of the image.
  MIDGE_NOINLINE int32_t* ReadRow(const Cursor* corners, int32_t down, int32_t* panel) const {
    const Window& window = shape_.window;
    const WindowAxis& x = window.x;
    const uint32_t channels = shape_.input_channels;
    uint32_t starts[kPanelPixels];
    int32_t lefts[kPanelPixels];
    MIDGE_UNROLL(pixel, kPanelPixels, {
      const Cursor& corner = corners[pixel];
      starts[pixel] = corner.PixelAt(window, corner.top + down, 0);
      lefts[pixel] = IsInside(window.y, corner.top + down) ? corner.left : x.input;
    });
    for (int32_t tap = 0, run; tap < x.taps; tap += run) {
      const int8_t* values[kPanelPixels];
      const int32_t across = tap * x.dilation;
      run = x.dilation == 1 ? x.taps - tap : 1;
      MIDGE_UNROLL(pixel, kPanelPixels, {
        const int32_t column = lefts[pixel] + across;
        values[pixel] = padding_;
        if (column < 0) {
          run = Min(run, -column);
        } else if (column < x.input) {
          run = Min(run, x.input - column);
          values[pixel] = input_ + (starts[pixel] + static_cast<uint32_t>(column)) * channels;
        }
      });
      panel = Interleave(values, static_cast<uint32_t>(run) * channels, panel);
    }
    return panel;
  }

  const ConvShape& shape_;
  const int8_t* input_;
  const int8_t* padding_;
  Cursor next_;
};

// `input` points at the first channel of the group.
MIDGE_NOINLINE void Gather(const ConvInt8Params& params, const int8_t* input, const Cursor& corner,
                           uint32_t channels, int8_t* patch) {
  const Window& window = params.shape.window;
  const auto& [y, x] = window;
  for (int32_t tap_y = 0; tap_y < y.taps; ++tap_y) {
    const int32_t row = corner.top + tap_y * y.dilation;
    for (int32_t tap_x = 0; tap_x < x.taps; ++tap_x) {
      const int32_t column = corner.left + tap_x * x.dilation;
      const bool inside = IsInside(y, row) && IsInside(x, column);
      const int8_t* value =
          inside ? input + corner.PixelAt(window, row, column) * params.shape.input_channels
                 : &params.levels.input_zero_point;
      for (const int8_t* const end = patch + channels; patch != end; value += inside) {
        *patch++ = *value;
      }
    }
  }
}

}  // namespace

Outcome ConvInt8(Call& call) {
  const auto& params = call.params<ConvInt8Params>();
  const ConvShape& shape = params.shape;
  const uint32_t units = shape.output_channels;
  const uint32_t row_bytes = static_cast<uint32_t>(shape.window.x.taps) * shape.input_channels;
  PanelJob job;
  job.depth = static_cast<uint32_t>(shape.window.y.taps) * row_bytes;
  job.sums = call.operand<int32_t>(kScratch);
  int32_t* const panel = job.sums + kPanelPixels * kPanelUnits;
  job.panel = panel;
  auto* const padding = reinterpret_cast<int8_t*>(panel + PanelWords(job.depth));
  if (call.begin == 0) {
    panel[0] = panel[1] = 0;
    for (uint32_t index = 0; index < row_bytes; ++index) {
      padding[index] = params.levels.input_zero_point;
    }
  }

  const uint32_t first_panel = call.begin / units;
  uint32_t unit = call.begin - first_panel * units;
  PanelReader reader(shape, call.operand<const int8_t>(kInput), padding,
                     (first_panel + (unit != 0 ? 1 : 0)) * kPanelPixels);
  Finishing how(params.levels, true);
  const auto* const filter = call.operand<const int8_t>(kFilter);
  const auto* const bias = call.operand<const int32_t>(kBias);
  const auto* const factors = call.operand<const Factor>(kScales);
  int8_t* output = call.operand<int8_t>(kOutput) + first_panel * kPanelPixels * units;
  uint32_t pixels_left = *call.operand<const uint32_t>(kPixelCount) - first_panel * kPanelPixels;
  for (uint32_t left = unit + call.end - call.begin;; unit = 0) {
    const uint32_t pixels = Min(pixels_left, kPanelPixels);
    if (unit == 0) reader.Read(pixels, panel + job.depth % 2 * 2);
    const uint32_t end = Min(left, units);
    do {
      job.filter = filter + unit * job.depth;
      job.bias = bias + unit;
      how.count = job.units = Min(end - unit, kPanelUnits);
      MultiplyPanel(job);
      for (uint32_t pixel = 0; pixel < pixels; ++pixel) {
        Finish(job.sums + pixel * kPanelUnits, factors + unit, output + pixel * units + unit, how);
      }
    } while ((unit += kPanelUnits) < end);
    if ((left -= end) == 0) break;
    pixels_left -= kPanelPixels;
    output += kPanelPixels * units;
  }
  return Outcome::kDone;
}

Outcome ConvInt8ByPixel(Call& call) {
  const auto& params = call.params<ConvInt8Params>();
  const ConvShape& shape = params.shape;
  const uint32_t channels = shape.input_channels / shape.groups;
  const uint32_t units = shape.output_channels / shape.groups;
  auto* const patch = call.operand<int8_t>(kScratch);
  const RowsJob job = {patch,
                       call.operand<const int8_t>(kFilter),
                       static_cast<uint32_t>(shape.window.y.taps * shape.window.x.taps) * channels,
                       params.levels.input_zero_point,
                       call.operand<const int32_t>(kBias),
                       call.operand<const Factor>(kScales)};
  Finishing how(params.levels, true);
  int8_t* output = call.operand<int8_t>(kOutput) + call.begin * shape.output_channels;
  Cursor corner = Cursor::At(shape.window, call.begin);
  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel, corner.Advance(shape.window)) {
    for (uint32_t group = 0; group < shape.groups; ++group, output += units) {
      Gather(params, call.operand<const int8_t>(kInput) + group * channels, corner, channels,
             patch);
      MultiplyRows(job, group * units, units, how, output);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::scalar
