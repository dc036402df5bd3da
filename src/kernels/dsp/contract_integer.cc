// A tile of pixels is packed into a panel, a chunk of their values at a time, and multiplied by a
// block of channels. The block's sums then become outputs.
#include "kernels/dsp/contract_integer.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/panel.h"
#include "kernels/dsp/store_pair.h"
#include "kernels/portable/contract.h"
#include "kernels/portable/copy.h"
#include "kernels/portable/wide_math.h"

namespace midge::dsp {
namespace {

// A chunk's products of an int16 and an int8 fit 32 bits. One pixel gets half the memory.
constexpr uint32_t kMostChunk = 480;
constexpr uint32_t kMostPairs = 8;
constexpr uint32_t kLeastRoom = 512;
constexpr uint32_t kMostRoom = 2048;

// How a layer is cut up. Scratch holds the totals, the sums and the panel, in that order.
struct Tiling {
  explicit Tiling(const ContractionParams& params)
      : deep(params.sums == Sums::kWide),
        chunk(Min(params.pairing == Pairing::kWindow ? params.filter_row : params.depth,
                  params.pixels == 1 ? kMostChunk / 2 : kMostChunk)),
        block(Min<uint32_t>(RoundUp(params.channels / params.groups, 2),
                            params.pixels == 1 ? 32 : 64)) {}

  bool deep;  // Each chunk's sums are added to 64-bit totals.
  uint32_t chunk;
  uint32_t block;
};

struct Tile;

struct Arithmetic {
  PackPanel pack;
  MultiplyPanel multiply_pair;
  MultiplyPanel multiply_lone;
  void (*store)(Tile& tile);
  uint32_t input_bytes;
};

struct Tile {
  Tile(const Contraction& contraction, const Arithmetic& types);

  uint32_t Compute(uint32_t pixel, uint32_t most);
  void Gather(const uint8_t* input, uint32_t first, uint32_t count);
  void Multiply(uint32_t filter, uint32_t count);
  void Carry();
  // Where a pixel's sum, and its total, lies for the block's first channel. The next is 2 further.
  [[nodiscard]] MIDGE_INLINE uint32_t IndexOf(uint32_t slot) const {
    return (slot & ~1U) * tiling.block + slot % 2;
  }
  [[nodiscard]] MIDGE_INLINE uint32_t PixelOf(uint32_t slot) const {
    return first_pixel + slot * job.strip_step;
  }

  const Contraction& job;
  const Arithmetic& arithmetic;
  const Tiling tiling;
  int64_t* totals;
  int32_t* sums;
  uint32_t first_pixel = 0;
  uint32_t pixels = 0;
  uint32_t first_channel = 0;
  uint32_t channels = 0;
  PanelCopy copy;
  PanelProduct product;
};

Tile::Tile(const Contraction& contraction, const Arithmetic& types)
    : job(contraction), arithmetic(types), tiling(job.params) {
  const uint32_t outputs = tiling.block * RoundUp(job.params.tile, 2);
  totals = job.call.operand<int64_t>(contraction_operand::kScratch);
  sums = reinterpret_cast<int32_t*>(totals + (tiling.deep ? outputs : 0));
  copy.panel = reinterpret_cast<PanelGroup*>(sums + outputs);
  copy.pair_groups = (tiling.chunk + 3) / 4 * 2;
  copy.input_step = job.input_pixel_step;
  copy.zero_point = job.params.input_zero_point;
  product.row_bytes = job.params.filter_row;
  product.weight_offsets = BothHalves(-job.params.filter_zero_point);
}

// Packs what weights [first, first + count) meet in each pixel's window, with zeros for padding.
MIDGE_NOINLINE void Tile::Gather(const uint8_t* input, uint32_t first, uint32_t count) {
  for (uint32_t slot = 0; slot < pixels; slot = copy.end_slot) {
    Footprint footprint;
    FindFootprint(job, first_pixel + slot, footprint);
    copy.first_slot = slot;
    copy.end_slot = Min(slot + footprint.strip, pixels);
    if (footprint.rows * footprint.columns * footprint.run != job.params.filter_row) {
      ClearPanel(copy, count);
    }
    ForEachRun(job, footprint, [&](uint32_t from, uint32_t filter) MIDGE_INLINE_LAMBDA {
      const uint32_t begin = Max(filter, first);
      const uint32_t end = Min(filter + footprint.run, first + count);
      if (begin >= end) return;
      arithmetic.pack(copy, input + (from + begin - filter) * arithmetic.input_bytes, begin - first,
                      end - begin);
    });
  }
}

MIDGE_NOINLINE void Tile::Multiply(uint32_t filter, uint32_t count) {
  product.weights =
      static_cast<const uint8_t*>(job.filter) + (first_channel * product.row_bytes + filter);
  product.count = count;
  product.panel = copy.panel;
  product.sums = sums;
  for (uint32_t left = pixels / 2; left != 0; --left) {
    arithmetic.multiply_pair(product);
    product.panel += copy.pair_groups;
    product.sums += 2 * tiling.block;
  }
  if (pixels % 2 != 0) arithmetic.multiply_lone(product);
  product.accumulate = tiling.deep ? 0 : 1;
  if (tiling.deep) Carry();
}

MIDGE_NOINLINE void Tile::Carry() {
  for (uint32_t slot = 0; slot < pixels; ++slot) {
    int64_t* total = totals + IndexOf(slot);
    const int32_t* sum = sums + IndexOf(slot);
    const int32_t* const end = sum + 2 * channels;
    do {
      *total += *sum;
      total += 2;
      sum += 2;
    } while (sum != end);
  }
}

// Computes up to `most` pixels, and returns how many.
MIDGE_NOINLINE uint32_t Tile::Compute(uint32_t pixel, uint32_t most) {
  const ContractionParams& params = job.params;
  // Gathered windows all meet the whole filter. Other pixels must share a footprint.
  const bool gathers = params.pairing == Pairing::kWindow;
  Footprint footprint;
  if (gathers) {
    footprint = {0, 0, 1, 1, params.filter_row, most, pixel};
  } else {
    FindFootprint(job, pixel, footprint);
  }
  first_pixel = pixel;
  pixels = Min<uint32_t>(Min(most, footprint.strip), params.tile);
  copy.first_slot = 0;
  copy.end_slot = pixels;

  const uint8_t* packed = nullptr;  // What the panel holds, so that the next block can use it.
  for (first_channel = job.first_channel; first_channel < job.end_channel;
       first_channel += channels) {
    const uint32_t group = first_channel / job.group_channels;
    const uint32_t end_channel = Min((group + 1) * job.group_channels, job.end_channel);
    product.channels = channels = Min(end_channel - first_channel, tiling.block);
    product.accumulate = 0;
    if (tiling.deep) portable::FillBytes(totals, 0, 8 * tiling.block * RoundUp(pixels, 2));
    if (footprint.rows == 0) Multiply(0, 0);
    ForEachRun(job, footprint, [&](uint32_t from, uint32_t filter) MIDGE_INLINE_LAMBDA {
      for (uint32_t done = 0; done < footprint.run; done += tiling.chunk) {
        const uint32_t count = Min(footprint.run - done, tiling.chunk);
        const uint8_t* input =
            static_cast<const uint8_t*>(job.input) +
            (group * params.depth + (gathers ? 0 : from + done)) * arithmetic.input_bytes;
        if (input != packed || footprint.run > tiling.chunk) {
          gathers ? Gather(input, done, count) : arithmetic.pack(copy, input, 0, count);
          packed = input;
        }
        Multiply(filter + done, count);
      }
    });
    arithmetic.store(*this);
  }
  return pixels;
}

MIDGE_NOINLINE Outcome Contract(const Call& call, const Arithmetic& arithmetic) {
  const Contraction job(call);
  Tile tile(job, arithmetic);
  ForEachStrip(job, [&](uint32_t pixel, uint32_t most) { return tile.Compute(pixel, most); });
  return Outcome::kDone;
}

constexpr int32_t kNoBias = 0;

// Of a 64-bit bias it reads the low word.
MIDGE_NOINLINE void StorePairs(const Tile& tile, StorePair store, uint32_t bias_bytes) {
  const Contraction& job = tile.job;
  const ContractionParams& params = job.params;
  auto* const output =
      static_cast<uint8_t*>(job.output) +
      (tile.first_pixel * params.channels + tile.first_channel) * params.output_bytes;
  PairOutputs outputs = {
      tile.sums,
      &portable::ChannelScale<FastScale>(job, tile.first_channel),
      bias_bytes == 0 ? &kNoBias
                      : static_cast<const int32_t*>(job.bias) + tile.first_channel * bias_bytes / 4,
      output,
      output,
      static_cast<uint8_t>(params.scale_step * sizeof(FastScale)),
      static_cast<uint8_t>(bias_bytes),
      static_cast<uint16_t>(tile.channels - 1),
      params.output_zero_point - params.min.integer,
      static_cast<uint16_t>(params.max.integer - params.min.integer),
      static_cast<int16_t>(params.max.integer)};
  const uint32_t pitch = job.strip_step * params.channels * params.output_bytes;
  for (uint32_t left = tile.pixels;; left -= 2) {
    if (left != 1) outputs.second = static_cast<uint8_t*>(outputs.first) + pitch;
    store(outputs);
    if (left <= 2) return;
    outputs.first = outputs.second = static_cast<uint8_t*>(outputs.second) + pitch;
    outputs.sums += 2 * tile.tiling.block;
  }
}

void StoreBytes(Tile& tile) {
  StorePairs(tile, StoreBytesRoundedTwice, tile.job.params.bias_bytes);
}

// Makes each sum its total plus its bias, and says whether they all fit.
MIDGE_NOINLINE bool NarrowTotals(Tile& tile) {
  for (uint32_t row = 0; row < tile.channels; ++row) {
    const auto bias =
        static_cast<uint64_t>(portable::IntegerBias(tile.job, tile.first_channel + row));
    for (uint32_t slot = 0; slot < tile.pixels; ++slot) {
      const uint32_t index = tile.IndexOf(slot) + 2 * row;
      const uint64_t total = static_cast<uint64_t>(tile.totals[index]) + bias;
      if ((total + 0x80000000U) >> 32 != 0) return false;
      tile.sums[index] = static_cast<int32_t>(total);
    }
  }
  return true;
}

Scale PlainScale(FastScale fast) {
  Scale scale = {Signed(Bits(fast.fraction) >> 1), 0};
  for (uint32_t power = Bits(fast.power); power != 0; power <<= 1) --scale.shift;
  return scale;
}

MIDGE_NOINLINE void StoreTotals(const Tile& tile) {
  for (uint32_t row = 0; row < tile.channels; ++row) {
    const uint32_t channel = tile.first_channel + row;
    const Scale scale = PlainScale(portable::ChannelScale<FastScale>(tile.job, channel));
    for (uint32_t slot = 0; slot < tile.pixels; ++slot) {
      portable::StoreInteger(tile.job, tile.PixelOf(slot), channel,
                             tile.totals[tile.IndexOf(slot) + 2 * row], scale);
    }
  }
}

void StoreInt16(Tile& tile) {
  const ContractionParams& params = tile.job.params;
  if (tile.tiling.deep && !NarrowTotals(tile)) return StoreTotals(tile);
  StorePairs(tile, params.sums == Sums::kNarrow ? StoreInt16RoundedTwice : StoreInt16RoundedOnce,
             tile.tiling.deep ? 0 : params.bias_bytes);
}

constexpr float kNoFloatBias = -0.0F;  // Unlike +0, it changes nothing that it is added to.

using portable::FloatOf;
MIDGE_INLINE float FloatOf(int32_t sum) { return static_cast<float>(sum); }

template <typename Sum>
MIDGE_NOINLINE void StorePixelFloats(const Tile& tile, const Sum* sum, float* output,
                                     float input_scale) {
  const Contraction& job = tile.job;
  const float min = job.params.min.real;
  const float max = job.params.max.real;
  const float* scale = &portable::ChannelScale<float>(job, tile.first_channel);
  const uint32_t scale_step = job.params.scale_step;
  const uint32_t bias_step = job.params.bias_bytes / sizeof(float);
  const float* bias =
      bias_step != 0 ? static_cast<const float*>(job.bias) + tile.first_channel : &kNoFloatBias;
  const float* const end = output + tile.channels;
  do {
    *output++ = Clamp(FloatOf(*sum) * *scale * input_scale + *bias, min, max);
    sum += 2;
    scale += scale_step;
    bias += bias_step;
  } while (output != end);
}

void StoreFloats(Tile& tile) {
  const Contraction& job = tile.job;
  Footprint footprint;
  footprint.strip = 0;
  for (uint32_t slot = 0; slot < tile.pixels; ++slot, --footprint.strip) {
    const uint32_t pixel = tile.PixelOf(slot);
    if (footprint.strip == 0) {
      FindFootprint(job, pixel, footprint);
    } else if (job.params.pairing < Pairing::kWindow) {
      ++footprint.block;
    }
    const float scale = portable::InputScale(job, footprint);
    auto* output =
        static_cast<float*>(job.output) + (pixel * job.params.channels + tile.first_channel);
    if (tile.tiling.deep) {
      StorePixelFloats(tile, tile.totals + tile.IndexOf(slot), output, scale);
    } else {
      StorePixelFloats(tile, tile.sums + tile.IndexOf(slot), output, scale);
    }
  }
}

}  // namespace

uint32_t ChooseTile(ContractionParams& params) {
  const Tiling tiling(params);
  const uint32_t pixel_bytes = RoundUp(tiling.chunk, 4) * 2 + tiling.block * (tiling.deep ? 12 : 4);
  // More pairs than one only spread the cost of starting a tile, so they get little memory.
  const uint32_t room =
      Clamp(params.pixels * params.channels * params.output_bytes / 2, kLeastRoom, kMostRoom);
  const uint32_t pairs = Clamp<uint32_t>(room / (2 * pixel_bytes), 1, kMostPairs);
  params.tile = static_cast<uint8_t>(Min(2 * pairs, params.pixels));
  return RoundUp(params.tile, 2) * pixel_bytes;
}

FastScale MakeTableScale(Scale scale, Sums sums) {
  const int32_t rounded = Signed(portable::WideMultiplier(scale) << 16);
  return MakeFastScale(sums == Sums::kNarrow ? scale.multiplier : rounded, scale.shift);
}

Outcome ContractInt8(Call& call) {
  static constexpr Arithmetic kInt8 = {PackInt8, MultiplyPairByInt8, MultiplyLoneByInt8, StoreBytes,
                                       1};
  return Contract(call, kInt8);
}

Outcome ContractUint8(Call& call) {
  static constexpr Arithmetic kUint8 = {PackUint8, MultiplyPairByUint8, MultiplyLoneByUint8,
                                        StoreBytes, 1};
  return Contract(call, kUint8);
}

Outcome ContractInt16x8(Call& call) {
  static constexpr Arithmetic kInt16x8 = {PackInt16, MultiplyPairByInt8, MultiplyLoneByInt8,
                                          StoreInt16, 2};
  return Contract(call, kInt16x8);
}

Outcome ContractHybrid(Call& call) {
  static constexpr Arithmetic kHybrid = {PackInt16, MultiplyPairByInt8, MultiplyLoneByInt8,
                                         StoreFloats, 2};
  return Contract(call, kHybrid);
}

}  // namespace midge::dsp
