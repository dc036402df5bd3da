#include "kernels/scalar/depthwise.h"

#include "kernels/scalar/cursor.h"
#include "kernels/scalar/finish.h"

namespace midge::scalar {
namespace {

// The taps of one axis that lie inside the image.
struct Span {
  MIDGE_INLINE bool operator!=(const Span& other) const {
    return first != other.first || end != other.end;
  }

  int32_t first;
  int32_t end;
};

MIDGE_INLINE Span SpanInside(const WindowAxis& axis, int32_t start) {
  Span span = {0, axis.taps};
  for (int32_t index = start; index < 0 && span.first < span.end; index += axis.dilation) {
    ++span.first;
  }
  while (span.end > span.first && start + (span.end - 1) * axis.dilation >= axis.input) --span.end;
  return span;
}

// The offsets into the input count from the first tap that is listed.
MIDGE_NOINLINE Tap* ListTaps(const ConvShape& shape, const Span& rows, const Span& columns,
                             Tap* tap) {
  const auto& [y, x] = shape.window;
  const uint32_t step = static_cast<uint32_t>(x.dilation) * shape.input_channels;
  const uint32_t units = shape.output_channels;
  const int32_t count = columns.end - columns.first;
  for (int32_t row = rows.first; row < rows.end; ++row) {
    Tap next = {
        static_cast<uint32_t>((row - rows.first) * y.dilation * x.input) * shape.input_channels,
        static_cast<uint32_t>(row * x.taps + columns.first) * units};
    for (const Tap* const end = tap + count; tap != end; next.input += step, next.filter += units) {
      tap->input = next.input;
      tap++->filter = next.filter;
    }
  }
  return tap;
}

}  // namespace

Outcome DepthwiseInt8(Call& call) {
  using namespace matrix_operand;
  const auto& params = call.params<ConvInt8Params>();
  const ConvShape& shape = params.shape;
  const Window& window = shape.window;
  const uint32_t units = shape.output_channels;
  const uint32_t multiplier = units / shape.input_channels;
  const bool by_words = multiplier == 1 && units % 4 == 0;
  const auto* const input = call.operand<const int8_t>(kInput);
  const auto* const filter = call.operand<const int8_t>(kFilter);
  const auto* const bias = call.operand<const int32_t>(kBias);
  const auto* const factors = call.operand<const Factor>(kScales);
  int8_t* output = call.operand<int8_t>(kOutput) + call.begin * units;

  TapsJob job;
  job.bias = job.sums = call.operand<int32_t>(kScratch);
  auto* const taps = reinterpret_cast<Tap*>(job.sums + kDepthwiseChannelsAtOnce);
  job.taps = job.taps_end = taps;
  job.input_zero_point = params.levels.input_zero_point;
  Finishing how(params.levels, true);
  Cursor corner = Cursor::At(window, call.begin);
  Span rows = {0, 0};
  Span columns = {0, 0};
  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel, corner.Advance(window)) {
    const Span new_rows = SpanInside(window.y, corner.top);
    const Span new_columns = SpanInside(window.x, corner.left);
    if (new_rows != rows || new_columns != columns) {
      rows = new_rows;
      columns = new_columns;
      job.taps_end = ListTaps(shape, rows, columns, taps);
    }
    const int8_t* values = input;
    if (job.taps_end != taps) {
      values += corner.PixelAt(window, corner.top + rows.first * window.y.dilation,
                               corner.left + columns.first * window.x.dilation) *
                shape.input_channels;
    }
    for (uint32_t unit = 0; unit < units; unit += job.channels, output += job.channels) {
      how.count = job.channels = Min(units - unit, kDepthwiseChannelsAtOnce);
      job.filter = filter + unit;
      if (bias != nullptr) {
        job.bias = bias + unit;
      } else {
        for (uint32_t channel = 0; channel < job.channels; ++channel) job.sums[channel] = 0;
      }
      if (by_words) {
        job.input = values + unit;
        SumTaps(job);
      } else {
        job.input = values + unit / multiplier;
        SumTapsSingly(job, multiplier, unit % multiplier);
      }
      Finish(job.sums, factors + unit, output, how);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::scalar
