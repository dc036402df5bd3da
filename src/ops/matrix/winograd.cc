// When a compiled 3x3 convolution goes by Winograd's tiles, and its transformed filter.
#include "ops/matrix/packing.h"

#if defined(MIDGE_HOST_TOOLS)

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/winograd_conv.h"
#include "ops/matrix/constant_filter.h"
#include "ops/matrix/window.h"
#include "ops/pace.h"

namespace midge {
namespace {

// Four times a sum of 9 * channels products must fit in 32 bits.
constexpr uint32_t kMaxChannels = 2048;

// Twice the matrix G, with its last row negated.
constexpr int32_t kFilterMatrix[4][3] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, -2}};

bool SuitsTiles(const WindowAxis& axis) {
  return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
}

WindowAxis TilesOf(const WindowAxis& axis) {
  return {axis.input, (axis.output + 1) / 2, 4, 2, 1, axis.padding};
}

// By modelled cycles of the two kernels on the Cortex-M4.
bool TilesAreFaster(const ConvShape& shape, const Window& tiles, uint32_t batches) {
  const auto positions = [batches](const Window& window) {
    return uint64_t{batches} * static_cast<uint32_t>(window.y.output * window.x.output);
  };
  const uint64_t units = RoundUp(shape.output_channels, dsp::kWinogradUnits);
  const uint64_t channels = shape.input_channels;
  const uint64_t padded = RoundUp(shape.input_channels, 4);
  const uint64_t pixel_cycles =
      RoundUp(shape.output_channels, 2) * (9 * channels + 10) + 20 * channels + 100;
  const uint64_t tile_cycles = units * (17 * padded + 140) + 70 * padded + 300;
  return (positions(tiles) + 1) / 2 * tile_cycles <
         (positions(shape.window) + 1) / 2 * pixel_cycles;
}

int32_t Transformed(const FilterUnit& unit, uint32_t channels, uint32_t channel, uint32_t place) {
  int32_t sum = 0;
  for (uint32_t tap = 0; tap < 9; ++tap) {
    sum += kFilterMatrix[place / 4][tap / 3] * kFilterMatrix[place % 4][tap % 3] *
           unit.weight(tap * channels + channel);
  }
  return sum;
}

// Writes the unit's part of a block in the layout of kernels/dsp/winograd_conv.h.
void WriteUnit(int32_t* block, uint32_t index, const FilterUnit& unit, uint32_t channels) {
  const uint32_t steps = dsp::WinogradSteps(channels);
  for (uint32_t place = 0; place < dsp::kWinogradPlaces; ++place) {
    const auto weight = [&](uint32_t step, uint32_t half) -> int32_t {
      const uint32_t covered = step / 2 * 4;
      const uint32_t channel = Min(covered, channels - 4) + step % 2 + 2 * half;
      return channel >= covered ? Transformed(unit, channels, channel, place) : 0;
    };
    for (uint32_t step = 0; step < steps; ++step, block += dsp::kWinogradUnits) {
      block[index] = dsp::Pair(weight(step, 0), weight(step, 1));
    }
  }
  const dsp::FastScale scale = dsp::MakeFastScale(unit.scale.multiplier, unit.scale.shift);
  reinterpret_cast<dsp::WinogradUnit*>(block)[index] = {unit.bias, scale.fraction, scale.power};
}

Ref NewTransformedFilter(Node& node, const ConstantFilter& filter, uint32_t channels) {
  const uint32_t blocks = BlockCount(dsp::kWinogradUnits, filter.units());
  const uint32_t block_words = dsp::WinogradBlockWords(channels);
  Ref ref = Ref::kAbsent;
  auto* table = node.NewTable<int32_t>(blocks * block_words, ref);
  for (uint32_t block = 0; table != nullptr && block < blocks; ++block) {
    const uint32_t first = FirstUnit(block, dsp::kWinogradUnits, filter.units());
    for (uint32_t i = 0; i < dsp::kWinogradUnits; ++i) {
      WriteUnit(table + block * block_words, i, filter.AsStored(first + i), channels);
    }
  }
  return ref;
}

}  // namespace

Packing PackWinograd(Node& node, const Int8Layer& layer, const ConvInt8Params& params) {
  const ConvShape& shape = params.shape;
  const auto& [y, x] = shape.window;
  const uint32_t channels = shape.input_channels;
  const uint32_t units = shape.output_channels;
  const uint32_t batches = layer.input.dim(0);
  const Window tiles = {TilesOf(y), TilesOf(x)};
  const ConstantFilter filter(node, layer, params.levels);
  // The transformed filter takes 3.6 times the flash.
  if (node.target().goal != Goal::kSpeed || !SuitsTiles(y) || !SuitsTiles(x) || shape.groups != 1 ||
      channels < 4 || channels > kMaxChannels || units < dsp::kWinogradUnits || !filter.known() ||
      !TilesAreFaster(shape, tiles, batches)) {
    return Packing::kDeclined;
  }

  const dsp::WinogradParams tiled = {{{tiles, channels, units, 1}, params.levels},
                                     static_cast<uint32_t>(y.output),
                                     static_cast<uint32_t>(x.output)};
  // A tile's lower pixels are written a row early.
  node.AllowOverlap(
      layer.output, layer.input,
      WindowLead(shape.window, batches, channels, units) + tiled.output_width * units);
  constexpr uint32_t kProductsPerTile = 16;
  node.SetRange(batches * static_cast<uint32_t>(tiles.y.output * tiles.x.output),
                CyclesOf(units, kProductsPerTile * channels, Pace::kDsp), 2);
  const Ref transformed = NewTransformedFilter(node, filter, channels);
  return PackingOf(node.Emit(MIDGE_KERNEL(dsp::WinogradConvInt8), tiled, layer.input, layer.output,
                             transformed, node.Scratch(dsp::WinogradScratchBytes(channels))));
}

}  // namespace midge

#endif
