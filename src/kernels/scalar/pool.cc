#include "kernels/scalar/pool.h"

#include "kernels/portable/pool.h"
#include "kernels/scalar/cursor.h"
#include "kernels/scalar/unroll.h"

namespace midge::scalar {
namespace {

using Params = PoolParams<int32_t>;

// The part of a window that lies inside the image, in bytes.
struct Patch {
  const int8_t* corner;
  uint32_t step;
  uint32_t row_bytes;
  uint32_t row_step;
  uint32_t bytes;  // Its rows times row_step.
  int32_t count;   // Of pixels.
};

// Writes one pixel.
using PoolPatch = void (*)(const Params& params, const Patch& patch, int8_t* output);

MIDGE_NOINLINE Outcome Pool(const Call& call, PoolPatch pool) {
  const auto& params = call.params<Params>();
  const Window& window = params.window;
  const auto& [y, x] = window;
  Patch patch;
  patch.step = params.channels;
  patch.row_step = static_cast<uint32_t>(x.input) * patch.step;
  const auto* const input = call.operand<const int8_t>(0);
  auto* const output = call.operand<int8_t>(1);
  Cursor corner = Cursor::At(window, call.begin);
  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel, corner.Advance(window)) {
    const int32_t top = Max<int32_t>(corner.top, 0);
    const int32_t left = Max<int32_t>(corner.left, 0);
    const int32_t rows = Min(corner.top + y.taps, y.input) - top;
    const int32_t columns = Min(corner.left + x.taps, x.input) - left;
    patch.corner = input + corner.PixelAt(window, top, left) * patch.step;
    patch.row_bytes = static_cast<uint32_t>(columns) * patch.step;
    patch.bytes = static_cast<uint32_t>(rows) * patch.row_step;
    patch.count = rows * columns;
    pool(params, patch, output + pixel * patch.step);
  }
  return Outcome::kDone;
}

template <bool kAverage, uint32_t kChannels>
MIDGE_INLINE void PoolChannels(const Params& params, const Patch& patch, uint32_t channel,
                               int8_t* output) {
  int32_t results[kChannels];
  MIDGE_UNROLL(i, kChannels, results[i] = kAverage ? 0 : params.min);
  uint32_t row = 0;
  do {
    const int8_t* const start = patch.corner + channel + row;
    uint32_t column = 0;
    do {
      MIDGE_UNROLL(i, kChannels, {
        const int32_t value = (start + column)[i];
        results[i] = kAverage ? WrappingAdd(results[i], value) : Max(results[i], value);
      });
    } while ((column += patch.step) != patch.row_bytes);
  } while ((row += patch.row_step) != patch.bytes);
  MIDGE_UNROLL(i, kChannels, {
    if (kAverage) results[i] = Max(portable::RoundedAverage(results[i], patch.count), params.min);
    output[channel + i] = static_cast<int8_t>(Min(results[i], params.max));
  });
}

template <bool kAverage>
void PoolPixel(const Params& params, const Patch& patch, int8_t* output) {
  uint32_t channel = 0;
  for (; channel + 4 <= patch.step; channel += 4) {
    PoolChannels<kAverage, 4>(params, patch, channel, output);
  }
  for (; channel < patch.step; ++channel) PoolChannels<kAverage, 1>(params, patch, channel, output);
}

}  // namespace

Outcome AveragePoolInt8(Call& call) { return Pool(call, PoolPixel<true>); }
Outcome MaxPoolInt8(Call& call) { return Pool(call, PoolPixel<false>); }

}  // namespace midge::scalar
