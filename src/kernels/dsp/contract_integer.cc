// A tile of pixels is packed into a panel, a chunk of their values at a time, and multiplied by a
// block of channels. The block's sums then become outputs.
#include "kernels/dsp/contract_integer.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/panel.h"
#include "kernels/portable/contract.h"
#include "kernels/portable/copy.h"

namespace midge::dsp {
namespace {

// This many products of an int16 and an int8 leave room in 32 bits for most biases.
constexpr uint32_t kShallowRow = 480;
constexpr uint32_t kProductBits = 22;
constexpr uint32_t kMostPairs = 8;
constexpr uint32_t kRoomForPairs = 2048;

// How a layer is cut up. Scratch holds the totals, the sums and the panel, in that order.
struct Tiling {
  explicit Tiling(const ContractionParams& params)
      : deep(params.wide_sums != 0 && params.filter_row > kShallowRow),
        chunk(Min(params.pairing == Pairing::kWindow ? params.filter_row : params.depth,
                  kShallowRow)),
        block(Min<uint32_t>(RoundUp(params.channels / params.groups, 2), 64)) {}

  bool deep;  // Each chunk's sums are added to 64-bit totals.
  uint32_t chunk;
  uint32_t block;
};

struct Tile;

struct Arithmetic {
  PackPanel pack;
  MultiplyPanel multiply_pair;
  MultiplyPanel multiply_lone;
  void (*store)(const Tile& tile);
  uint32_t input_bytes;
};

struct Tile {
  Tile(const Contraction& contraction, const Arithmetic& types);

  uint32_t Compute(uint32_t pixel, uint32_t most);
  void Gather(const uint8_t* input, uint32_t first, uint32_t count);
  void Multiply(uint32_t filter, uint32_t count);
  [[nodiscard]] MIDGE_INLINE int64_t Total(uint32_t index) const {
    return tiling.deep ? totals[index] : sums[index];
  }

  const Contraction& job;
  const Arithmetic& arithmetic;
  const Tiling tiling;
  int64_t* totals;
  int32_t* sums;  // [channels][pixels].
  uint32_t first_pixel = 0;
  uint32_t pixels = 0;
  uint32_t first_channel = 0;
  uint32_t channels = 0;
  PanelCopy copy;
  PanelProduct product;
};

Tile::Tile(const Contraction& contraction, const Arithmetic& types)
    : job(contraction), arithmetic(types), tiling(job.params) {
  const uint32_t outputs = tiling.block * job.params.tile;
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
    product.sums += 2;
  }
  if (pixels % 2 != 0) arithmetic.multiply_lone(product);
  product.accumulate = tiling.deep ? 0 : 1;
  if (!tiling.deep) return;
  int64_t* total = totals;
  const int32_t* sum = sums;
  const int32_t* const end = sum + channels * pixels;
  do {
    *total++ += *sum++;
  } while (sum != end);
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
  copy.end_slot = copy.tile = pixels;
  product.sums_row_bytes = 4 * pixels;

  const uint8_t* packed = nullptr;  // What the panel holds, so that the next block can use it.
  for (first_channel = job.first_channel; first_channel < job.end_channel;
       first_channel += channels) {
    const uint32_t group = first_channel / job.group_channels;
    const uint32_t end_channel = Min((group + 1) * job.group_channels, job.end_channel);
    product.channels = channels = Min(end_channel - first_channel, tiling.block);
    product.accumulate = 0;
    if (tiling.deep) portable::FillBytes(totals, 0, 8 * channels * pixels);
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

// `raised` is a result less the lowest output, and `limits` the pair {highest - lowest, highest}.
// Only the low half of what it returns counts.
MIDGE_INLINE int32_t Limit(int32_t raised, int32_t limits) {
#if MIDGE_DSP_ASM
  __asm__("usat %0, #16, %0\n uqsub16 %0, %1, %0\n rsb %0, %0, %0, lsr #16"
          : "+&r"(raised)
          : "r"(limits));
  return raised;
#else
  const int32_t range = limits & 0xFFFF;
  return Top(limits) - range + Clamp<int32_t>(raised, 0, range);
#endif
}

// What the outputs of one channel share.
struct ChannelOutputs {
  int32_t bias;
  FastScale scale;
  int32_t zero_point;  // Less the lowest output.
  int32_t limits;
  uint32_t pixels;
  uint32_t pitch;
};

template <typename Output, bool kRoundsOnce>
MIDGE_NOINLINE void StoreChannel(const ChannelOutputs& outputs, const int32_t* sums,
                                 Output* output) {
  const ChannelOutputs channel = outputs;
  const int32_t* const end = sums + channel.pixels;
  for (;; output += channel.pitch) {
    int32_t value = AddWrapping(*sums++, channel.bias);
    if (kRoundsOnce) {
      value = Smmla(value, channel.scale.fraction, value);
    } else {
      value = Smmlar(value, channel.scale.fraction, value);
      value = AddWrapping(value, value >> 31);
    }
    *output = static_cast<Output>(
        Limit(Smmlsr(value, channel.scale.power, channel.zero_point), channel.limits));
    if (sums == end) return;
  }
}

MIDGE_NOINLINE void StoreChannelSlowly(const Tile& tile, uint32_t row) {
  for (uint32_t slot = 0; slot < tile.pixels; ++slot) {
    portable::StoreInteger(tile.job, tile.first_pixel + slot * tile.job.strip_step,
                           tile.first_channel + row, tile.Total(row * tile.pixels + slot));
  }
}

template <typename Output>
void StoreIntegers(const Tile& tile) {
  const Contraction& job = tile.job;
  const ContractionParams& params = job.params;
  ChannelOutputs outputs;
  outputs.zero_point = params.output_zero_point - params.min.integer;
  outputs.limits = Pair(params.max.integer - params.min.integer, params.max.integer);
  outputs.pixels = tile.pixels;
  outputs.pitch = job.strip_step * params.channels;
  auto* output =
      static_cast<Output*>(job.output) + (tile.first_pixel * params.channels + tile.first_channel);
  const int32_t* sums = tile.sums;
  for (uint32_t row = 0; row < tile.channels; ++row, ++output, sums += outputs.pixels) {
    const uint32_t channel = tile.first_channel + row;
    const Scale scale = static_cast<const Scale*>(job.scales)[channel * params.scale_step];
    const int64_t bias = portable::IntegerBias(job, channel);
    outputs.bias = static_cast<int32_t>(bias);
    if (!FitsFastScale(scale.multiplier, scale.shift)) {
      StoreChannelSlowly(tile, row);
    } else if (sizeof(Output) == 1 || params.wide_sums == 0) {
      outputs.scale = MakeFastScale(scale.multiplier, scale.shift);
      StoreChannel<Output, false>(outputs, sums, output);
    } else if (!tile.tiling.deep && bias == outputs.bias &&
               Bits(outputs.bias ^ (outputs.bias >> 31)) >> kProductBits <
                   (1U << (31 - kProductBits)) - params.filter_row) {
      // RequantizeWide keeps only the multiplier's top half.
      const int32_t rounded = (Min<int32_t>(scale.multiplier, 0x7FFF0000) + 0x8000) & ~0xFFFF;
      outputs.scale = MakeFastScale(rounded, scale.shift);
      StoreChannel<Output, true>(outputs, sums, output);
    } else {
      StoreChannelSlowly(tile, row);
    }
  }
}

void StoreFloats(const Tile& tile) {
  const Contraction& job = tile.job;
  const ContractionParams& params = job.params;
  const float min = params.min.real;
  const float max = params.max.real;
  const auto* bias = static_cast<const float*>(job.bias);
  const auto* scales = static_cast<const float*>(job.scales);
  const uint32_t end = tile.first_channel + tile.channels;
  for (uint32_t slot = 0; slot < tile.pixels; ++slot) {
    const uint32_t pixel = tile.first_pixel + slot * job.strip_step;
    Footprint footprint;
    FindFootprint(job, pixel, footprint);
    const float input_scale = portable::InputScale(job, footprint);
    float* output = static_cast<float*>(job.output) + pixel * params.channels;
    uint32_t index = slot;
    for (uint32_t channel = tile.first_channel; channel < end; ++channel, index += tile.pixels) {
      const float sum = tile.tiling.deep ? static_cast<float>(tile.totals[index])
                                         : static_cast<float>(tile.sums[index]);
      output[channel] = portable::FinishFloat(
          sum * scales[channel * params.scale_step] * input_scale, bias, channel, min, max);
    }
  }
}

}  // namespace

uint32_t ChooseTile(ContractionParams& params) {
  const Tiling tiling(params);
  const uint32_t pixel_bytes = RoundUp(tiling.chunk, 4) * 2 + tiling.block * (tiling.deep ? 12 : 4);
  // More pairs than one only spread the cost of starting a tile, so they get little memory.
  const uint32_t room =
      Min(params.pixels * params.channels * params.output_bytes / 2, kRoomForPairs);
  const uint32_t pairs = Clamp<uint32_t>(room / (2 * pixel_bytes), 1, kMostPairs);
  params.tile = static_cast<uint8_t>(Min(2 * pairs, params.pixels));
  return params.tile * pixel_bytes;
}

Outcome ContractInt8(Call& call) {
  static constexpr Arithmetic kInt8 = {PackInt8, MultiplyPairByInt8, MultiplyLoneByInt8,
                                       StoreIntegers<uint8_t>, 1};
  return Contract(call, kInt8);
}

Outcome ContractUint8(Call& call) {
  static constexpr Arithmetic kUint8 = {PackUint8, MultiplyPairByUint8, MultiplyLoneByUint8,
                                        StoreIntegers<uint8_t>, 1};
  return Contract(call, kUint8);
}

Outcome ContractInt16x8(Call& call) {
  static constexpr Arithmetic kInt16x8 = {PackInt16, MultiplyPairByInt8, MultiplyLoneByInt8,
                                          StoreIntegers<int16_t>, 2};
  return Contract(call, kInt16x8);
}

Outcome ContractHybrid(Call& call) {
  static constexpr Arithmetic kHybrid = {PackInt16, MultiplyPairByInt8, MultiplyLoneByInt8,
                                         StoreFloats, 2};
  return Contract(call, kHybrid);
}

Outcome ContractInt16(Call& call) {
  const Contraction job(call);
  const uint32_t depth = job.params.depth;
  for (uint32_t pixel = job.first_pixel; pixel < job.end_pixel; ++pixel) {
    Footprint footprint;
    FindFootprint(job, pixel, footprint);
    const int16_t* const row = static_cast<const int16_t*>(job.input) + footprint.input;
    for (uint32_t channel = job.first_channel; channel < job.end_channel; ++channel) {
      const int16_t* x = row;
      const int16_t* w =
          static_cast<const int16_t*>(job.filter) + (footprint.filter + channel * depth);
      int64_t sum = 0;
      for (uint32_t left = depth / 8; left != 0; --left, x += 8, w += 8) {
        sum = Smlald(LoadWord(x + 2), LoadWord(w + 2), Smlald(LoadWord(x), LoadWord(w), sum));
        sum = Smlald(LoadWord(x + 4), LoadWord(w + 4), sum);
        sum = Smlald(LoadWord(x + 6), LoadWord(w + 6), sum);
      }
      while (x != row + depth) sum += int64_t{*x++} * *w++;
      portable::StoreInteger(job, pixel, channel, sum);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
