#include "kernels/dsp/depthwise.h"

#include "kernels/dsp/depthwise_records.h"
#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/planes.h"
#include "kernels/portable/copy.h"
#include "kernels/portable/depthwise.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;
using Params = TiledDepthwiseParams;

constexpr uint32_t kBlockBytes = kBlockOutputs * 4;

// What differs between the kernels.
struct Variant {
  FilterLoop filter_by_stride[2];
  Stage stage;
  StageTaps stage_taps;
  Gather gather_words;
  Gather gather_channel;
  void (*finish)(const Params& params, uint8_t* values, uint32_t bytes);
};

struct Tile {
  GatherJob gather;
  FilterJob filter;
  ScatterJob scatter;
  const uint8_t* source;
  uint8_t* target;
};

// The inputs that a tile reads along one axis.
struct Reach {
  uint32_t padding;  // Before the first.
  uint32_t first;
  uint32_t count;
};

MIDGE_INLINE Reach ReachOf(const WindowAxis& axis, uint32_t position, uint32_t outputs) {
  const int32_t start = Signed(position) * axis.stride - axis.padding;
  const int32_t first = Max<int32_t>(start, 0);
  const int32_t end = Min(start + SpanOf(axis, Signed(outputs)), axis.input);
  return {Bits(first - start), Bits(first), Bits(Max<int32_t>(end - first, 0))};
}

// Sets the fields that are the same for every tile.
MIDGE_NOINLINE void StartTiles(const Call& call, Tile& tile) {
  const auto& params = call.params<Params>();
  const DepthwiseTiling& tiling = params.tiling;
  const bool transposed = tiling.transposed != 0;
  const uint32_t input_pixel = params.shape.input_channels * tiling.value_bytes;
  const uint32_t input_row = input_pixel * Bits(params.shape.window.x.input);
  const uint32_t output_pixel = params.shape.output_channels * tiling.value_bytes;
  const uint32_t output_row = output_pixel * Bits(params.shape.window.x.output);
  tile.gather.first = nullptr;
  tile.gather.plane_bytes = tiling.plane_bytes;
  tile.gather.pixel_step = transposed ? input_row : input_pixel;
  tile.gather.line_step = transposed ? input_pixel : input_row;
  tile.gather.zero_point = params.levels.input_zero_point;
  tile.gather.pitch_bytes = 2 * tiling.pitch;

  tile.filter.zero_point = params.levels.output_zero_point;
  tile.filter.plane_step = tiling.planes > 1 ? tiling.plane_bytes : 0;
  tile.scatter.results = call.operand<uint8_t>(kScratch) + tiling.results_offset;
  tile.scatter.pixel_step = transposed ? output_row : output_pixel;
  tile.scatter.line_step = transposed ? output_pixel : output_row;
}

MIDGE_INLINE void PlaceOutputs(const Params& params, uint32_t width, uint32_t lines, Tile& tile) {
  const uint32_t pitch = params.tiling.pitch;
  const uint32_t blocks = TileBlocks(params.shape.window, pitch, width, lines);
  const uint32_t line_blocks = BlocksFor(width);
  const bool as_one_line = blocks < lines * line_blocks;
  tile.filter.total_bytes = blocks * kBlockBytes;
  tile.filter.line_bytes = (as_one_line ? blocks : line_blocks) * kBlockBytes;
  tile.filter.line_skip = 2 * (Across(params).stride * Signed(pitch) -
                               Along(params).stride * Signed(line_blocks * kBlockOutputs));
  tile.scatter.results_pitch = as_one_line ? 4 * pitch : tile.filter.line_bytes;
  tile.scatter.width = width;
  tile.scatter.lines = lines;
}

struct Corner {
  uint32_t batch;
  uint32_t row;
  uint32_t column;
  uint32_t pixel;
};

MIDGE_INLINE Corner CornerOf(const Params& params, uint32_t tile) {
  const auto& [y, x] = params.shape.window;
  const uint32_t across = TilesAlong(x, params.tiling.columns);
  const uint32_t bands = TilesAlong(y, params.tiling.rows);
  const uint32_t batch = tile / across / bands;
  const uint32_t row = tile / across % bands * params.tiling.rows;
  const uint32_t column = tile % across * params.tiling.columns;
  return {batch, row, column, (batch * Bits(y.output) + row) * Bits(x.output) + column};
}

// Places the tile of that number, and pads its planes. Returns how far the tile's
// target had to be moved up.
//
// A tile's first channels are written before its last are read. Where its output overlaps its
// input, each channel must therefore land on the same channel of the input.
MIDGE_NOINLINE uint32_t PlaceTile(const Call& call, uint32_t number, Tile& tile) {
  const auto& params = call.params<Params>();
  const DepthwiseTiling& tiling = params.tiling;
  const auto& [y, x] = params.shape.window;
  const uint32_t width = Bits(x.output);
  const auto [batch, row, column, pixel] = CornerOf(params, number);
  const uint32_t columns = Min<uint32_t>(width - column, tiling.columns);
  const uint32_t rows = Min<uint32_t>(Bits(y.output) - row, tiling.rows);
  const bool transposed = tiling.transposed != 0;
  PlaceOutputs(params, transposed ? rows : columns, transposed ? columns : rows, tile);

  const Reach down = ReachOf(y, row, rows);
  const Reach right = ReachOf(x, column, columns);
  const uint32_t pixel_bytes = params.shape.input_channels * tiling.value_bytes;
  const uint32_t output_bytes = params.shape.output_channels * tiling.value_bytes;
  tile.target = call.operand<uint8_t>(kOutput) + pixel * output_bytes;

  auto* planes = call.operand<uint8_t>(kScratch);
  const bool inside = down.count != 0 && right.count != 0;
  const uint32_t padding = transposed ? right.padding * tiling.pitch + down.padding
                                      : down.padding * tiling.pitch + right.padding;
  uint8_t* first = planes + (inside ? 2 * padding : 0);
  const uint32_t inputs = transposed ? down.count : right.count;
  const uint32_t lines = !inside ? 0 : transposed ? right.count : down.count;
  if (first != tile.gather.first || inputs != tile.gather.width || lines != tile.gather.lines) {
    tile.gather.first = first;
    tile.gather.width = inputs;
    tile.gather.lines = lines;
    portable::FillBytes(planes, 0, tiling.planes * tiling.plane_bytes);
  }
  if (!inside) return 0;

  const uint32_t corner = (batch * Bits(y.input) + down.first) * Bits(x.input) + right.first;
  tile.source = call.operand<const uint8_t>(kInput) + corner * pixel_bytes;
  const uintptr_t gap =
      reinterpret_cast<uintptr_t>(tile.source) - reinterpret_cast<uintptr_t>(tile.target);
  const uint32_t written = rows * columns * output_bytes;
  const uint32_t read = ((down.count - 1) * Bits(x.input) + right.count) * pixel_bytes;
  if (pixel_bytes != output_bytes || gap + read >= uintptr_t{written} + read) return 0;
  const auto shift = static_cast<uint32_t>(gap + read) % pixel_bytes;
  tile.target += shift;
  return shift;
}

MIDGE_INLINE void FilterTile(const Call& call, const Variant& variant, uint32_t unit, Tile& tile) {
  const auto& params = call.params<Params>();
  const DepthwiseTiling& tiling = params.tiling;
  const uint32_t depth = params.shape.output_channels;
  const uint32_t size = tiling.value_bytes;
  const uint32_t lanes = 4 >> (size - 1);
  const FilterLoop filter = variant.filter_by_stride[Along(params).stride - 1];
  auto* planes = call.operand<uint8_t>(kScratch);
  const uint32_t parts = PartsOfTile(params);
  const uint32_t end =
      Min(Min(call.end - unit + unit % parts, parts) * PartChannels(params), depth);
  for (uint32_t channel = unit % parts * PartChannels(params), count = 0; channel < end;
       channel += count) {
    if (tiling.planes > 1) {
      // The last word is read early, so that it stays inside the pixel.
      count = Min(lanes, depth - channel);
      if (tile.gather.lines != 0) {
        variant.gather_words(tile.gather, tile.source + (channel + count) * size - 4);
      }
      tile.filter.plane = planes + (lanes - count) * tiling.plane_bytes;
    } else {
      const uint32_t multiplier = depth / params.shape.input_channels;
      count = Min(lanes, multiplier - channel % multiplier);
      if (tile.gather.lines != 0 && channel % multiplier == 0) {
        variant.gather_channel(tile.gather, tile.source + channel / multiplier * size);
      }
      tile.filter.plane = planes;
    }
    tile.filter.results = planes + tiling.results_offset;
    tile.filter.channels = Min<uint32_t>(count, tiling.records);
    for (uint32_t lane = 0;;) {
      tile.filter.record =
          variant.stage(call, channel + lane, tile.filter.channels, variant.stage_taps);
      filter(tile.filter, Bits(Along(params).stride), size);
      lane += tile.filter.channels;
      if (lane == count) break;
      tile.filter.plane += tile.filter.plane_step;
      tile.filter.results += size;
    }
    Scatter(tile.scatter, tile.target + channel * size, count * size);
  }
}

Outcome Convolve(const Call& call, const Variant& variant) {
  const auto& params = call.params<Params>();
  Tile tile;
  StartTiles(call, tile);
  for (uint32_t unit = call.begin; unit < call.end;) {
    const uint32_t number = unit / PartsOfTile(params);
    const uint32_t shift = PlaceTile(call, number, tile);
    FilterTile(call, variant, unit, tile);
    unit = (number + 1) * PartsOfTile(params);
    if (unit > call.end) break;
    const uint32_t pixels = tile.scatter.width * tile.scatter.lines;
    const uint32_t bytes = pixels * params.shape.output_channels * params.tiling.value_bytes;
    if (shift != 0) portable::CopyBytes(tile.target - shift, tile.target, bytes);
    variant.finish(params, tile.target - shift, bytes);
  }
  return Outcome::kDone;
}

void ClampInt8(const Params& params, uint8_t* values, uint32_t bytes) {
  ClampBytes(reinterpret_cast<int8_t*>(values), bytes, params.levels.min, params.levels.max);
}

// In each signed halfword, that of `value` clamped.
MIDGE_INLINE int32_t ClampHalves(int32_t value, int32_t low, int32_t high) {
#if MIDGE_DSP_ASM
  int32_t spare;
  __asm__("ssub16 %1, %0, %2\n\tsel %0, %0, %2\n\tssub16 %1, %0, %3\n\tsel %0, %3, %0"
          : "+&r"(value), "=&r"(spare)
          : "r"(low), "r"(high)
          : "cc");
  return value;
#else
  return Pair(Clamp(Bottom(value), Top(low), Top(high)), Clamp(Top(value), Top(low), Top(high)));
#endif
}

void ClampInt16(const Params& params, uint8_t* values, uint32_t bytes) {
  if (params.levels.min == INT16_MIN && params.levels.max == INT16_MAX) return;
  const int32_t low = BothHalves(params.levels.min);
  const int32_t high = BothHalves(params.levels.max);
  while (bytes != 0) {
    if (bytes < 8 || reinterpret_cast<uintptr_t>(values) % 4 != 0) {
      const int32_t value = LoadUnaligned<int16_t>(values);
      StoreUnaligned(values, static_cast<int16_t>(ClampHalves(value, low, high)));
      values += 2;
      bytes -= 2;
      continue;
    }
    const uint8_t* end = values + (bytes & ~7U);
    bytes %= 8;
    do {
      const int32_t first = LoadWord(values);
      const int32_t second = LoadWord(values + 4);
      StoreWord(values, ClampHalves(first, low, high));
      StoreWord(values + 4, ClampHalves(second, low, high));
    } while ((values += 8) != end);
  }
}

// The tiles compute uint8 as int8, less 128.
void FinishUint8(const Params& params, uint8_t* values, uint32_t bytes) {
  ClampInt8(params, values, bytes);
  for (; bytes >= 4; bytes -= 4, values += 4) StoreWord(values, LoadWord(values) ^ AllBytes(0x80));
  for (; bytes != 0; --bytes) *values++ ^= 0x80;
}

// The portable kernel's range is of pixels. A tile's first part does the whole tile.
MIDGE_NOINLINE Outcome PassOn(const Call& call) {
  const auto& params = call.params<Params>();
  const uint32_t parts = PartsOfTile(params);
  Call by_pixels = call;
  by_pixels.begin = CornerOf(params, (call.begin + parts - 1) / parts).pixel;
  by_pixels.end = CornerOf(params, (call.end + parts - 1) / parts).pixel;
  return portable::DepthwiseInt16(by_pixels);
}

Outcome ConvolveInt16(Call& call, const Variant& variant) {
  for (uint32_t channel = 0; channel < call.params<Params>().shape.output_channels; ++channel) {
    RecordHeader header;
    if (!MakeInt16Header(call, channel, header)) return PassOn(call);
  }
  LinkRecords(call);
  return Convolve(call, variant);
}

}  // namespace

Outcome Depthwise3x3Int8(Call& call) {
  static constexpr Variant kVariant = {{Filter3x3Int8, Filter3x3Stride2Int8},
                                       StageForBytes,
                                       StageInt8Taps3x3,
                                       GatherWordsInt8,
                                       GatherChannelInt8,
                                       ClampInt8};
  LinkRecords(call);
  return Convolve(call, kVariant);
}

Outcome DepthwiseInt8(Call& call) {
  static constexpr Variant kVariant = {{FilterAny, FilterAny}, StageForBytes,     StageAnyTaps,
                                       GatherWordsInt8,        GatherChannelInt8, ClampInt8};
  LinkRecords(call);
  return Convolve(call, kVariant);
}

Outcome Depthwise3x3Uint8(Call& call) {
  static constexpr Variant kVariant = {{Filter3x3Int8, Filter3x3Stride2Int8},
                                       StageForBytes,
                                       StageAnyTaps,
                                       GatherWordsUint8,
                                       GatherChannelUint8,
                                       FinishUint8};
  LinkRecords(call);
  return Convolve(call, kVariant);
}

Outcome DepthwiseUint8(Call& call) {
  static constexpr Variant kVariant = {{FilterAny, FilterAny}, StageForBytes,      StageAnyTaps,
                                       GatherWordsUint8,       GatherChannelUint8, FinishUint8};
  LinkRecords(call);
  return Convolve(call, kVariant);
}

Outcome PackedDepthwise3x3Int8(Call& call) {
  static constexpr Variant kVariant = {{FilterPacked, FilterPackedStride2},
                                       FindPacked,
                                       nullptr,
                                       GatherWordsInt8,
                                       GatherChannelInt8,
                                       ClampInt8};
  return Convolve(call, kVariant);
}

Outcome Depthwise3x3Int16(Call& call) {
  static constexpr Variant kVariant = {{Filter3x3Int16, nullptr}, StageForInt16,
                                       StageInt8Taps3x3,          GatherWordsInt16,
                                       GatherChannelInt16,        ClampInt16};
  return ConvolveInt16(call, kVariant);
}

Outcome DepthwiseInt16(Call& call) {
  static constexpr Variant kVariant = {{FilterAny, FilterAny}, StageForInt16,      StageAnyTaps,
                                       GatherWordsInt16,       GatherChannelInt16, ClampInt16};
  return ConvolveInt16(call, kVariant);
}

}  // namespace midge::dsp
