#include "kernels/portable/pool.h"

#include <float.h>

#include "kernels/portable/elementary.h"
#include "kernels/portable/window_patch.h"

namespace midge::portable {
namespace {

// Folds one channel of a patch into a result. Its pixels lie `step` values apart.
template <typename Level>
using FoldPatch = Level (*)(const void* corner, const WindowPatch& patch, uint32_t step,
                            uint32_t row_step);

// Turns the result for a window of `count` values into the output.
template <typename Level>
using Finish = Level (*)(Level result, int32_t count);

MIDGE_INLINE void Store(uint8_t* output, uint32_t /*bytes*/, float value) {
  *reinterpret_cast<float*>(output) = value;
}

MIDGE_INLINE void Store(uint8_t* output, uint32_t bytes, int32_t value) {
  if (bytes == 1) {
    *output = static_cast<uint8_t>(value);
  } else {
    *reinterpret_cast<int16_t*>(output) = static_cast<int16_t>(value);
  }
}

// One loop serves every integer pool, and one every float pool.
template <typename Level>
MIDGE_NOINLINE Outcome Pool(const Call& call, uint32_t value_bytes, FoldPatch<Level> fold,
                            Finish<Level> finish) {
  const auto& params = call.params<PoolParams<Level>>();
  const uint32_t depth = params.channels;
  const uint32_t pixel_bytes = depth * value_bytes;
  const uint32_t row_step = static_cast<uint32_t>(params.window.x.input) * depth;
  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel) {
    const WindowPatch patch = PatchAt(params.window, pixel);
    const uint8_t* corner = call.operand<const uint8_t>(0) + patch.first_pixel * pixel_bytes;
    uint8_t* output = call.operand<uint8_t>(1) + pixel * pixel_bytes;
    for (uint32_t offset = 0; offset < pixel_bytes; offset += value_bytes) {
      Level result = fold(corner + offset, patch, depth, row_step);
      if (finish != nullptr) {
        result = finish(result, static_cast<int32_t>(patch.rows * patch.columns));
      }
      Store(output + offset, value_bytes, Clamp(result, params.min, params.max));
    }
  }
  return Outcome::kDone;
}

template <typename Value, typename Level, Level (*kCombine)(Level, Level), const Level& kStart>
Level Fold(const void* corner, const WindowPatch& patch, uint32_t step, uint32_t row_step) {
  const uint32_t row_length = patch.columns * step;
  Level result = kStart;
  uint32_t first = 0;
  uint32_t rows = patch.rows;
  do {
    const Value* row = static_cast<const Value*>(corner) + first;
    uint32_t index = 0;
    do {
      result = kCombine(result, row[index]);
    } while ((index += step) != row_length);
    first += row_step;
  } while (--rows != 0);
  return result;
}

template <typename Level>
constexpr Level kZero = 0;
constexpr int32_t kLowestInteger = INT32_MIN;
constexpr float kLowestFloat = -FLT_MAX;

MIDGE_INLINE float Add(float sum, float value) { return sum + value; }
MIDGE_INLINE float AddSquare(float sum, float value) { return sum + value * value; }
float Average(float sum, int32_t count) { return sum / static_cast<float>(count); }
float RootOfAverage(float sum, int32_t count) { return SquareRoot(Average(sum, count)); }

template <typename Value>
MIDGE_INLINE Outcome AverageOfIntegers(const Call& call) {
  return Pool<int32_t>(call, sizeof(Value), Fold<Value, int32_t, WrappingAdd, kZero<int32_t>>,
                       RoundedAverage);
}

template <typename Value>
MIDGE_INLINE Outcome MaxOfIntegers(const Call& call) {
  return Pool<int32_t>(call, sizeof(Value), Fold<Value, int32_t, Max<int32_t>, kLowestInteger>,
                       nullptr);
}

}  // namespace

Outcome AveragePoolInt8(Call& call) { return AverageOfIntegers<int8_t>(call); }
Outcome AveragePoolUint8(Call& call) { return AverageOfIntegers<uint8_t>(call); }
Outcome AveragePoolInt16(Call& call) { return AverageOfIntegers<int16_t>(call); }
Outcome MaxPoolInt8(Call& call) { return MaxOfIntegers<int8_t>(call); }
Outcome MaxPoolUint8(Call& call) { return MaxOfIntegers<uint8_t>(call); }
Outcome MaxPoolInt16(Call& call) { return MaxOfIntegers<int16_t>(call); }

Outcome AveragePoolFloat32(Call& call) {
  return Pool<float>(call, sizeof(float), Fold<float, float, Add, kZero<float>>, Average);
}

Outcome MaxPoolFloat32(Call& call) {
  return Pool<float>(call, sizeof(float), Fold<float, float, Max<float>, kLowestFloat>, nullptr);
}

Outcome L2PoolFloat32(Call& call) {
  return Pool<float>(call, sizeof(float), Fold<float, float, AddSquare, kZero<float>>,
                     RootOfAverage);
}

}  // namespace midge::portable
