// Writes the layouts of kernels/helium/blocks.h. This also runs on cores without Helium.
#pragma once

#include <stdint.h>

#include "kernels/fixed_point.h"
#include "kernels/helium/assembly.h"
#include "kernels/helium/blocks.h"

namespace midge::helium {

template <typename Scales>
struct BlockSources {
  const int8_t* filter;
  const int32_t* bias;
  Scales scales;  // Indexed by a unit, it gives a Scale.
};

// 0, 2, 1, 3.
constexpr uint32_t Crossed(uint32_t index) { return (index >> 1 | index << 1) & 3; }

// Copies four neighbouring channels of a depthwise filter into a block, and sums each of them.
MIDGE_INLINE void MoveColumns(const int8_t* from, BlockParams params, int8_t* to,
                              int32_t (&sums)[4]) {
#if MIDGE_HAS_HELIUM
  __asm__ volatile(
      "vmov.i32 q1, #0\n"
      "dls lr, %[taps]\n"
      "1: vldrb.s32 q0, [%[from]]\n"
      "vadd.i32 q1, q1, q0\n"
      "vstrb.32 q0, [%[to]], #16\n"
      "add %[from], %[step]\n"
      "le lr, 1b\n"
      "vstrw.32 q1, [%[sums]]\n"
      : [from] "+&l"(from), [to] "+&l"(to), "=m"(sums)
      : [taps] "r"(params.depth), [step] "r"(params.units), [sums] "r"(sums)
      : "lr", "q0", "q1", "memory");
#else
  for (uint32_t column = 0; column < 4; ++column) {
    sums[column] = 0;
    for (uint32_t tap = 0; tap < params.depth; ++tap) {
      sums[column] += to[16 * tap + column] = from[tap * params.units + column];
    }
  }
#endif
}

// Writes a unit's scale into a lane, and returns its bias.
template <typename Scales>
MIDGE_INLINE int32_t WriteUnit(BlockParams params, const BlockSources<Scales>& sources,
                               uint32_t unit, int32_t weight_sum, ProductBlock& block,
                               uint32_t lane) {
  const Scale scale = sources.scales[unit * params.per_channel];
  block.multipliers[lane] = scale.multiplier;
  block.powers[lane] = WrappingShiftLeft(1, 31 + scale.shift);
  const int32_t bias = params.bias_words != 0 ? sources.bias[unit * params.bias_words] : 0;
  return WrappingSub(bias, WrappingMul(weight_sum, params.input_zero_point));
}

template <typename Scales>
MIDGE_INLINE void WriteProductBlocks(BlockParams params, BlockSources<Scales> sources,
                                     void* blocks) {
  auto* block = static_cast<ProductBlock*>(blocks);
  for (uint32_t next = 0; next < params.units; next += 4, ++block) {
    uint32_t unit = Min(next, params.units - 4);
    for (uint32_t lane = 0; lane < 4; ++lane, ++unit) {
      const int32_t sum = params.input_zero_point != 0
                              ? SumOfBytes(sources.filter + unit * params.depth, params.depth)
                              : 0;
      block->biases[Crossed(lane)] = WriteUnit(params, sources, unit, sum, *block, lane);
    }
  }
}

template <typename Scales>
MIDGE_INLINE void WriteDepthwiseBlocks(BlockParams params, BlockSources<Scales> sources,
                                       void* blocks) {
  const uint32_t taps = PaddedTaps(params.depth);
  auto* weights = static_cast<int8_t*>(blocks);
  for (uint32_t first = 0; first < params.units; first += 16) {
    auto* parts = reinterpret_cast<ProductBlock*>(weights + 16 * taps);
    uint32_t channel = first;
    for (uint32_t lane = 0; lane < 4; ++lane) {
      if (channel == params.units) channel = 0;
      int32_t sums[4];
      MoveColumns(sources.filter + channel, params, weights + 4 * lane, sums);
      for (uint32_t tap = params.depth; tap < taps; ++tap) {
        reinterpret_cast<int32_t*>(weights)[4 * tap + lane] = 0;
      }
      for (uint32_t column = 0; column < 4; ++column, ++channel) {
        ProductBlock& part = parts[Crossed(column)];
        part.biases[lane] = WriteUnit(params, sources, channel, sums[column], part, lane);
      }
    }
    weights = reinterpret_cast<int8_t*>(parts + 4);
  }
}

}  // namespace midge::helium
