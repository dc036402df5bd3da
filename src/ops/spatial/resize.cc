// RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR. As in TFLM, the output's quantisation is taken to be
// the input's.
#include "kernels/portable/resize.h"

#include "kernels/dsp/resize.h"
#include "kernels/fixed_point.h"
#include "ops/node.h"
#include "ops/tuning.h"

namespace midge {
namespace {

using portable::ResizeParams;

// half_pixel_centers follows align_corners in both operators' options.
constexpr uint32_t kBilinearAlignField = 2;
constexpr uint32_t kNearestAlignField = 0;

bool ReadAxis(Node& node, const Tensor& input, uint32_t index, bool align_corners,
              portable::ResizeAxis& axis) {
  const Tensor sizes = node.input(1);
  MIDGE_TRY(node.RequireIntegers(sizes) && node.RequireCount(sizes, 2));
  axis.input = input.shape[1 + index];
  axis.output = node.IntegerAt(sizes, index);
  if (axis.output < 1) return node.Fail(Reason::kResizeToNothing, sizes, 1, axis.output);
  const int32_t side = Max(axis.input, axis.output);
  if (side > portable::kMaxResizeSide) {
    return node.Fail(Reason::kResizeSide, portable::kMaxResizeSide, side);
  }
  const int32_t ends = align_corners && axis.output > 1 ? 1 : 0;
  const int32_t from = axis.input - ends;
  const int32_t to = axis.output - ends;
  axis.scale = static_cast<float>(from) / static_cast<float>(to);
  axis.step = (from * portable::kResizeUnit + to / 2) / to;
  return true;
}

// How far the end of an output row can be past the start of the first input row that it reads. That
// row rises about linearly, so the ends of the image decide.
uint32_t LeadOf(const ResizeParams& params, uint32_t batches) {
  // Covers the rounding of rows, half-pixel centres and the float scale's error.
  constexpr int64_t kSpareRows = 3;
  const auto& y = params.y;
  const int64_t input_row = int64_t{params.x.input} * params.pixel_bytes;
  const int64_t output_row = int64_t{params.x.output} * params.pixel_bytes;
  const int32_t by_step = (y.output - 1) * y.step >> portable::kResizeBits;
  const auto by_scale = static_cast<int32_t>(static_cast<float>(y.output - 1) * y.scale);
  const int32_t last_row = Min(Min(by_step, by_scale), y.input - 1);
  const int64_t growth = Max<int64_t>(output_row * y.output - input_row * y.input, 0);
  const int64_t lead = Max(output_row, output_row * y.output - input_row * last_row) +
                       kSpareRows * input_row + growth * (batches - 1);
  return static_cast<uint32_t>(lead);
}

bool PrepareResize(Node& node, NamedKernel kernel, uint32_t align_field) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  const bool align_corners = node.Flag(align_field);
  ResizeParams params;
  params.align_corners = align_corners;
  params.half_pixel_centers = node.Flag(align_field + 1);
  if (align_field == kBilinearAlignField && align_corners && params.half_pixel_centers != 0) {
    return node.Fail(Reason::kResizeAlignment);
  }
  MIDGE_TRY(node.RequireRank(input, 4) && node.RequireType(output, input.type));
  MIDGE_TRY(ReadAxis(node, input, 0, align_corners, params.y));
  MIDGE_TRY(ReadAxis(node, input, 1, align_corners, params.x));
  Dims shape(input.shape);
  shape[1] = params.y.output;
  shape[2] = params.x.output;
  MIDGE_TRY(node.Produce(output, shape));
  params.pixel_bytes = input.dim(3) * input.element_bytes();
  node.AllowOverlap(output, input, LeadOf(params, input.dim(0)));
  node.SetRange(output.count / input.dim(3));
  return node.Emit(kernel, params, input, output);
}

}  // namespace

bool PrepareResizeNearest(Node& node) {
  return PrepareResize(node, MIDGE_KERNEL(portable::ResizeNearest), kNearestAlignField);
}

bool PrepareResizeBilinearInt8(Node& node) {
  const bool by_words = HasDspExtras(node) && dsp::ResizesByWords(node.input(0).last_dim());
  return PrepareResize(
      node,
      by_words ? MIDGE_KERNEL(dsp::ResizeBilinearInt8) : MIDGE_KERNEL(portable::ResizeBilinearInt8),
      kBilinearAlignField);
}

bool PrepareResizeBilinearUint8(Node& node) {
  return PrepareResize(node, MIDGE_KERNEL(portable::ResizeBilinearUint8), kBilinearAlignField);
}

bool PrepareResizeBilinearInt16(Node& node) {
  return PrepareResize(node, MIDGE_KERNEL(portable::ResizeBilinearInt16), kBilinearAlignField);
}

bool PrepareResizeBilinearFloat32(Node& node) {
  return PrepareResize(node, MIDGE_KERNEL(portable::ResizeBilinearFloat32), kBilinearAlignField);
}

}  // namespace midge
