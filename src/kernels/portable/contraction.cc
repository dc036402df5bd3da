#include "kernels/portable/contraction.h"

#include "kernels/fixed_point.h"

namespace midge {
namespace {

constexpr uint32_t Unsigned(int32_t value) { return static_cast<uint32_t>(value); }

// The taps along one axis that meet the input, from the lowest input index up.
struct Span {
  int32_t input;
  int32_t tap;
  int32_t count;
  int32_t strip;
};

MIDGE_INLINE Span WindowSpan(const WindowAxis& axis, int32_t position) {
  const int32_t origin = position * axis.stride - axis.padding;
  const int32_t room = axis.input - 1 - origin;
  const int32_t spare = room - (axis.taps - 1) * axis.dilation;
  if (origin >= 0 && spare >= 0) {
    return {origin, 0, axis.taps, Min(spare / axis.stride + 1, axis.output - position)};
  }
  const int32_t first = origin < 0 ? (axis.dilation - 1 - origin) / axis.dilation : 0;
  const int32_t end = Min(room / axis.dilation + 1, axis.taps);
  return {origin + first * axis.dilation, first, Max<int32_t>(end - first, 0), 1};
}

MIDGE_NOINLINE Span TransposedSpan(const WindowAxis& axis, int32_t position) {
  const int32_t reach = position + axis.padding;
  const int32_t last = reach / axis.stride;
  const int32_t phase = reach - last * axis.stride;
  const int32_t taps = (axis.taps - phase + axis.stride - 1) / axis.stride;
  const int32_t first = Max<int32_t>(last - taps + 1, 0);
  const int32_t count = Max<int32_t>(Min(last + 1, axis.input) - first, 0);
  const int32_t strip =
      count == taps ? Clamp(axis.input - last, int32_t{1}, axis.output - position) : 1;
  return {first, reach - first * axis.stride, count, strip};
}

void FindInWindow(const Contraction& job, uint32_t pixel, Footprint& footprint) {
  const auto& window = *static_cast<const Window*>(job.geometry);
  const uint32_t line = pixel / Unsigned(window.x.output);
  const uint32_t image = line / Unsigned(window.y.output);
  const auto column = static_cast<int32_t>(pixel - line * Unsigned(window.x.output));
  const auto row = static_cast<int32_t>(line - image * Unsigned(window.y.output));
  const bool forward = job.params.pairing == Pairing::kWindow;
  const Span y = forward ? WindowSpan(window.y, row) : TransposedSpan(window.y, row);
  const Span x = forward ? WindowSpan(window.x, column) : TransposedSpan(window.x, column);

  const uint32_t depth = job.params.depth;
  const uint32_t input_line = image * Unsigned(window.y.input) + Unsigned(y.input);
  footprint.input =
      (input_line * Unsigned(window.x.input) + Unsigned(x.input)) * depth * job.params.groups;
  footprint.filter = (Unsigned(y.tap) * Unsigned(window.x.taps) + Unsigned(x.tap)) * depth;
  footprint.rows = x.count == 0 ? 0 : Unsigned(y.count);
  const bool adjacent = forward && job.input_column_step == depth;
  footprint.columns = adjacent ? 1 : Unsigned(x.count);
  footprint.run = adjacent ? Unsigned(x.count) * depth : depth;
  footprint.strip = Unsigned(x.strip);
  footprint.block = image;
}

}  // namespace

Contraction::Contraction(const Call& kernel_call)
    : call(kernel_call),
      params(call.params<ContractionParams>()),
      input(call.operand<void>(contraction_operand::kInput)),
      output(call.operand<void>(contraction_operand::kOutput)),
      filter(call.operand<void>(contraction_operand::kFilter)),
      bias(call.operand<void>(contraction_operand::kBias)),
      geometry(call.operand<void>(contraction_operand::kGeometry)),
      scales(call.operand<void>(contraction_operand::kScales)),
      end_channel(params.channels),
      group_channels(params.channels / params.groups),
      input_pixel_step(params.depth * params.groups) {
  (params.pixels == 1 ? first_channel : first_pixel) = call.begin;
  (params.pixels == 1 ? end_channel : end_pixel) = call.end;
  if (params.pairing < Pairing::kWindow) return;

  const auto& window = *static_cast<const Window*>(geometry);
  input_column_step = input_pixel_step * Unsigned(window.x.dilation);
  input_row_step = input_pixel_step * Unsigned(window.x.input) * Unsigned(window.y.dilation);
  filter_column_step = params.depth;
  filter_row_step = params.depth * Unsigned(window.x.taps);
  if (params.pairing == Pairing::kWindow) {
    input_pixel_step *= Unsigned(window.x.stride);
  } else {
    strip_step = Unsigned(window.x.stride);
    filter_column_step *= 0 - strip_step;
    filter_row_step *= 0 - Unsigned(window.y.stride);
  }
}

void FindFootprint(const Contraction& job, uint32_t pixel, Footprint& footprint) {
  const ContractionParams& params = job.params;
  if (params.pairing >= Pairing::kWindow) return FindInWindow(job, pixel, footprint);
  uint32_t row = pixel;
  uint32_t filter = 0;
  footprint.strip = params.pixels - pixel;
  if (params.pairing == Pairing::kBatches) {
    const auto& batches = *static_cast<const MatrixBatches*>(job.geometry);
    uint32_t matrix = pixel / batches.rows;
    row -= matrix * batches.rows;
    footprint.strip = batches.rows - row;
    for (const MatrixBatches::Axis* axis = batches.axes; matrix != 0; ++axis) {
      const uint32_t index = matrix % axis->size;
      matrix /= axis->size;
      row += index * axis->input_step * batches.rows;
      filter += index * axis->filter_step;
    }
  }
  footprint.input = row * job.input_pixel_step;
  footprint.filter = filter * params.channels * params.depth;
  footprint.rows = footprint.columns = 1;
  footprint.run = params.depth;
  footprint.block = row;
}

}  // namespace midge
