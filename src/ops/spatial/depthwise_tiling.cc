#include "ops/spatial/depthwise_tiling.h"

namespace midge {
namespace {

using dsp::DepthwiseTiling;

// Past these limits a layer takes another kernel. They keep every size below in range.
constexpr int32_t kMaxSpan = 256;
constexpr int32_t kMaxStride = 16;
constexpr uint32_t kMaxScratch = 4096;
constexpr uint32_t kMaxTileSide = 120;

constexpr uint32_t DivideUp(uint32_t value, uint32_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr uint32_t Unsigned(int32_t value) { return static_cast<uint32_t>(value); }

// The channels in a word.
constexpr uint8_t LanesOf(const DepthwiseTiling& tiling) { return tiling.value_bytes == 1 ? 4 : 2; }

// Larger tiles widen fewer inputs twice. Their scratch is mostly paid for by what overlap saves.
MIDGE_NOINLINE uint32_t ScratchBudget(const DepthwiseShape& shape, TilingRules rules) {
  constexpr uint32_t kLeast = 384;
  if (rules.goal == Goal::kSpeed) return kMaxScratch;
  const auto& [y, x] = shape.window;
  const uint32_t input_bytes =
      Unsigned(y.input * x.input) * shape.input_channels * rules.value_bytes;
  const uint32_t share = input_bytes / 4 * (TilesMayOverlap(shape) ? 3 : 1);
  return Min<uint32_t>(kLeast + share, rules.goal == Goal::kRam ? 768 : 2304);
}

// Lays out the scratch for the tiling's rows, columns and direction. Returns its size, and sets its
// cost.
MIDGE_NOINLINE uint32_t LayOut(const Window& window, bool packed, DepthwiseTiling& tiling,
                               uint32_t& cost) {
  const bool transposed = tiling.transposed != 0;
  const WindowAxis& along = transposed ? window.y : window.x;
  const WindowAxis& across = transposed ? window.x : window.y;
  const uint8_t width = transposed ? tiling.rows : tiling.columns;
  const uint8_t lines = transposed ? tiling.columns : tiling.rows;
  const int32_t span = dsp::SpanOf(along, width);
  const uint32_t input_lines = Unsigned(dsp::SpanOf(across, lines));
  // The padding after one whole line also serves before the next.
  const int32_t after = span - along.padding - along.input;
  const int32_t shared = width == along.output ? Clamp<int32_t>(after, 0, along.padding) : 0;
  const uint32_t pitch = RoundUp(Unsigned(Max(span - shared, dsp::SpanOf(along, 1))), 2);
  const uint32_t plane_bytes = 2 * (input_lines * pitch + RoundUp(Unsigned(shared), 2));
  const uint32_t segments =
      Unsigned(across.taps) * DivideUp(Unsigned(along.taps), tiling.segment_taps);
  // The records and the results are also what the last block reads past the planes.
  const uint32_t record_bytes =
      packed ? 0 : uint32_t{sizeof(dsp::RecordHeader)} + segments * tiling.segment_bytes;
  const uint32_t results_offset = tiling.planes * plane_bytes + tiling.records * record_bytes;
  const uint32_t blocks = dsp::TileBlocks(window, pitch, width, lines);
  const uint32_t bytes = results_offset + blocks * dsp::kBlockOutputs * 4;

  tiling.pitch = static_cast<uint16_t>(pitch);
  tiling.plane_bytes = static_cast<uint16_t>(plane_bytes);
  tiling.results_offset = static_cast<uint16_t>(results_offset);
  tiling.scratch_bytes = static_cast<uint16_t>(bytes);
  cost = (blocks * (segments * tiling.segment_bytes * 3 + 40) + input_lines * (2 * pitch + 10) +
          segments * 40 + 150) /
         (uint32_t{width} * lines);
  return bytes;
}

// Shrinks the tiles until they fit the budget, or are a single block. Returns their cost.
uint32_t FitTiles(const Window& window, uint32_t budget, TilingRules rules,
                  DepthwiseTiling& tiling) {
  const WindowAxis& along = tiling.transposed != 0 ? window.y : window.x;
  if (along.stride > 2) return kUnusableTiling;
  const bool is_3x3 = window.x.taps == 3 && window.y.taps == 3 && along.dilation == 1 &&
                      along.stride <= rules.max_3x3_stride;
  const int32_t segment_span = is_3x3 ? 3 : along.stride == 2 ? 4 : 5;
  tiling.records = is_3x3 ? LanesOf(tiling) : 1;
  tiling.segment_taps = static_cast<uint8_t>((segment_span - 1) / along.dilation + 1);
  tiling.segment_bytes = is_3x3 ? dsp::kShortSegmentBytes : dsp::kLongSegmentBytes;

  const uint32_t height = Unsigned(window.y.output);
  const uint32_t width = Unsigned(window.x.output);
  uint32_t rows = width <= kMaxTileSide ? Min(height, kMaxTileSide) : 1;
  uint32_t columns = Min(width, kMaxTileSide);
  for (;;) {
    // As many tiles as before, of even sizes.
    rows = DivideUp(height, DivideUp(height, rows));
    columns = Min(dsp::BlocksFor(DivideUp(width, DivideUp(width, columns))) * dsp::kBlockOutputs,
                  columns);
    tiling.rows = static_cast<uint8_t>(rows);
    tiling.columns = static_cast<uint8_t>(columns);
    uint32_t cost = 0;
    const uint32_t bytes = LayOut(window, rules.packed, tiling, cost);
    if (bytes <= budget) return cost;
    if (rows > 1) {
      --rows;
    } else if (columns > dsp::kBlockOutputs) {
      columns = (dsp::BlocksFor(columns) - 1) * dsp::kBlockOutputs;
    } else {
      return bytes <= kMaxScratch ? cost : kUnusableTiling;
    }
  }
}

// Lines down columns do badly on a range of few rows, which wide or streamed layers may get. So
// lines along rows count as cheaper than they are.
uint32_t Favoured(uint32_t cost, const Window& window, Goal goal) {
  return cost - cost / (goal == Goal::kRam ? 2 : window.x.output >= 12 ? 4 : 16);
}

bool WithinLimits(const WindowAxis& axis) {
  return axis.stride <= kMaxStride && dsp::SpanOf(axis, 1) <= kMaxSpan;
}

}  // namespace

uint32_t ChooseTiling(TilingRules rules, dsp::TiledDepthwiseParams& params) {
  const DepthwiseShape& shape = params.shape;
  const Window& window = shape.window;
  if (!WithinLimits(window.x) || !WithinLimits(window.y)) return kUnusableTiling;
  const uint32_t budget = ScratchBudget(shape, rules);
  DepthwiseTiling& tiling = params.tiling;
  tiling.value_bytes = rules.value_bytes;
  const uint8_t lanes = LanesOf(tiling);
  const bool by_words =
      shape.input_channels == shape.output_channels && shape.input_channels >= lanes;
  tiling.planes = by_words ? lanes : 1;

  // Tries lines down columns, then along rows, and then the first again if that was better.
  uint32_t cost_down_columns = kUnusableTiling;
  for (uint32_t attempt = 0;; ++attempt) {
    tiling.transposed = attempt != 1;
    const uint32_t cost = FitTiles(window, budget, rules, tiling);
    if (attempt == 0) cost_down_columns = cost;
    if (attempt == 2 || (attempt == 1 && cost_down_columns >= Favoured(cost, window, rules.goal))) {
      return cost;
    }
  }
}

}  // namespace midge
