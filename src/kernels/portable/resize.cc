#include "kernels/portable/resize.h"

#include <string.h>

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"

namespace midge::portable {
namespace {

template <typename To, typename From>
MIDGE_INLINE To SameBits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

MIDGE_INLINE Neighbours NeighboursOf(const ResizeAxis& axis, int32_t whole, bool has_fraction,
                                     int32_t weight) {
  // A rounded step may drift past the last pixel.
  return {static_cast<uint32_t>(Min(whole, axis.input - 1)),
          static_cast<uint32_t>(Min(whole + (has_fraction ? 1 : 0), axis.input - 1)), weight};
}

MIDGE_INLINE float CentreOffset(const ResizeParams& params) {
  return params.half_pixel_centers != 0 ? 0.5F : 0;
}

// Doubling the scale is exact, and turns rounding into a sum of integers.
MIDGE_INLINE uint32_t NearestOf(const ResizeParams& params, const ResizeAxis& axis,
                                uint32_t index) {
  const float halves = (static_cast<float>(index) + CentreOffset(params)) * (2 * axis.scale);
  const int32_t nearest = (static_cast<int32_t>(halves) + params.align_corners) >> 1;
  return static_cast<uint32_t>(Min(nearest, axis.input - 1));
}

Neighbours LocateExactly(const ResizeParams& params, const ResizeAxis& axis, int32_t index) {
  const float scaled = Unfused((static_cast<float>(index) + CentreOffset(params)) * axis.scale);
  const float position = Max(scaled - CentreOffset(params), 0.0F);
  const auto whole = static_cast<int32_t>(position);
  const float fraction = position - static_cast<float>(whole);
  return NeighboursOf(axis, whole, fraction > 0, SameBits<int32_t>(fraction));
}

// TensorFlow Lite places uint8 pixels as it does float ones.
Neighbours LocateExactlyInUnits(const ResizeParams& params, const ResizeAxis& axis, int32_t index) {
  Neighbours neighbours = LocateExactly(params, axis, index);
  const auto halves = static_cast<int32_t>(SameBits<float>(neighbours.weight) * (2 * kResizeUnit));
  neighbours.weight = (halves + 1) / 2;
  return neighbours;
}

// Each output is finish(the weighted sum of its corners); `one` is the sum of two weights.
template <typename Value, typename Sum, typename Weight, typename Finish>
MIDGE_INLINE void BlendCorners(const Corners& corners, uint8_t* output, Weight one, Finish finish) {
  const auto right = SameBits<Weight>(corners.right_weight);
  const auto bottom = SameBits<Weight>(corners.bottom_weight);
  const Weight weights[] = {(one - bottom) * (one - right), (one - bottom) * right,
                            bottom * (one - right), bottom * right};
  const uint32_t to_right = corners.to_right;
  const uint32_t to_bottom = corners.to_bottom;
  const uint8_t* input = corners.top_left;
  const uint8_t* end = input + corners.bytes;
  const auto term = [&](uint32_t offset, Weight weight) {
    return Sum{*reinterpret_cast<const Value*>(input + offset)} * weight;
  };
  do {
    const Sum sum = term(0, weights[0]) + term(to_right, weights[1]) + term(to_bottom, weights[2]) +
                    term(to_bottom + to_right, weights[3]);
    *reinterpret_cast<Value*>(output) = static_cast<Value>(finish(sum));
    output += sizeof(Value);
  } while ((input += sizeof(Value)) != end);
}

template <typename Value, typename Sum>
void BlendIntegers(const Corners& corners, uint8_t* output) {
  BlendCorners<Value, Sum>(corners, output, kResizeUnit, [](Sum sum) {
    // Halves round away from zero.
    return (sum + kResizeUnit * kResizeUnit / 2 - (sum < 0 ? 1 : 0)) >> (2 * kResizeBits);
  });
}

void BlendFloats(const Corners& corners, uint8_t* output) {
  BlendCorners<float, float>(corners, output, 1.0F, [](float sum) { return sum; });
}

}  // namespace

Neighbours LocateInSteps(const ResizeParams& params, const ResizeAxis& axis, int32_t index) {
  const int32_t origin = params.half_pixel_centers != 0 ? axis.step / 2 - kResizeUnit / 2 : 0;
  const int32_t position = Max<int32_t>(index * axis.step + origin, 0);
  const int32_t fraction = position & (kResizeUnit - 1);
  return NeighboursOf(axis, position >> kResizeBits, fraction != 0, fraction);
}

Outcome ResizeBilinear(const Call& call, Locate locate, Blend blend) {
  const auto& params = call.params<ResizeParams>();
  const auto width = static_cast<uint32_t>(params.x.output);
  const auto height = static_cast<uint32_t>(params.y.output);
  const uint32_t row_bytes = static_cast<uint32_t>(params.x.input) * params.pixel_bytes;
  uint8_t* output = call.operand<uint8_t>(1) + call.begin * params.pixel_bytes;
  Corners corners;
  corners.bytes = params.pixel_bytes;
  for (uint32_t pixel = call.begin; pixel < call.end;) {
    const uint32_t row = pixel / width;
    const Neighbours rows = locate(params, params.y, static_cast<int32_t>(row % height));
    const uint32_t top = row / height * static_cast<uint32_t>(params.y.input) + rows.first;
    const uint8_t* top_row = call.operand<const uint8_t>(0) + top * row_bytes;
    corners.to_bottom = (rows.second - rows.first) * row_bytes;
    corners.bottom_weight = rows.weight;
    for (uint32_t column = pixel % width; column < width && pixel < call.end; ++column, ++pixel) {
      const Neighbours columns = locate(params, params.x, static_cast<int32_t>(column));
      corners.top_left = top_row + columns.first * corners.bytes;
      corners.to_right = (columns.second - columns.first) * corners.bytes;
      corners.right_weight = columns.weight;
      blend(corners, output);
      output += corners.bytes;
    }
  }
  return Outcome::kDone;
}

Outcome ResizeNearest(Call& call) {
  const auto& params = call.params<ResizeParams>();
  const auto width = static_cast<uint32_t>(params.x.output);
  const auto height = static_cast<uint32_t>(params.y.output);
  const uint32_t bytes = params.pixel_bytes;
  uint8_t* output = call.operand<uint8_t>(1) + call.begin * bytes;
  const uint8_t* previous_source = nullptr;  // Of the row just before, if it was done whole.
  for (uint32_t pixel = call.begin; pixel < call.end;) {
    const uint32_t row = pixel / width;
    const uint32_t first = pixel % width;
    const uint32_t count = Min(width - first, call.end - pixel);
    const uint32_t source_row = row / height * static_cast<uint32_t>(params.y.input) +
                                NearestOf(params, params.y, row % height);
    const uint8_t* source =
        call.operand<const uint8_t>(0) + source_row * static_cast<uint32_t>(params.x.input) * bytes;
    if (source == previous_source) {
      CopyBytes(output, output - width * bytes, count * bytes);
    } else {
      for (uint32_t column = 0; column < count; ++column) {
        CopyBytes(output + column * bytes,
                  source + NearestOf(params, params.x, first + column) * bytes, bytes);
      }
    }
    previous_source = first == 0 ? source : nullptr;
    output += count * bytes;
    pixel += count;
  }
  return Outcome::kDone;
}

Outcome ResizeBilinearInt8(Call& call) {
  return ResizeBilinear(call, LocateInSteps, BlendIntegers<int8_t, int32_t>);
}

Outcome ResizeBilinearUint8(Call& call) {
  return ResizeBilinear(call, LocateExactlyInUnits, BlendIntegers<uint8_t, int32_t>);
}

Outcome ResizeBilinearInt16(Call& call) {
  return ResizeBilinear(call, LocateInSteps, BlendIntegers<int16_t, int64_t>);
}

Outcome ResizeBilinearFloat32(Call& call) {
  return ResizeBilinear(call, LocateExactly, BlendFloats);
}

}  // namespace midge::portable
