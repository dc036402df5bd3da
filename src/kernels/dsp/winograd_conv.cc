#include "kernels/dsp/winograd_conv.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/patches.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {
namespace {

enum Operand : uint32_t { kInput, kOutput, kFilter, kScratch };

// Scratch is made of rows, with a word for each place of each of two tiles: a row of transformed
// inputs for each step, one that ends the steps, and a row of sums for each unit of a block. The
// sums run on from one place to the next, which spares clearing them.
constexpr uint32_t kRowWords = 2 * kWinogradPlaces;
constexpr uint32_t kUnrolledSteps = 8;
constexpr int32_t kEndMark = INT32_MIN;  // Less than any pair of transformed inputs.

// The row that ends the steps tells the assembly how to go on to the next place: how many of the
// unrolled steps to skip (all of them, to stop), and how many bytes to go back.
void EndSteps(int32_t* row, uint32_t steps) {
  const uint32_t skipped = -steps % kUnrolledSteps;
  for (uint32_t place = 0; place < kWinogradPlaces; ++place) {
    row[2 * place] = kEndMark | Signed(place + 1 < kWinogradPlaces ? skipped : kUnrolledSteps);
    row[2 * place + 1] = Signed((steps + skipped) * kRowWords * 4 - 8);
  }
}

// Four values of an axis of the tile, times the matrix B.
struct Line {
  int32_t at[4];
};

template <bool kOdd>
MIDGE_INLINE Line TransformRow(const int8_t* row, uint32_t channels) {
  const auto widen = [](int32_t word)
                         MIDGE_INLINE_LAMBDA { return kOdd ? Sxtb16Ror8(word) : Sxtb16(word); };
  const int32_t a = widen(LoadWord(row));
  const int32_t b = widen(LoadWord(row + channels));
  const int32_t c = widen(LoadWord(row + 2 * channels));
  const int32_t d = widen(LoadWord(row + 3 * channels));
  return {{Ssub16(a, c), Sadd16(b, c), Ssub16(c, b), Ssub16(b, d)}};
}

template <bool kOdd>
MIDGE_NOINLINE void TransformStep(int32_t* step, const int8_t* window, uint32_t channels,
                                  uint32_t pitch) {
  const auto subtract = [step](uint32_t row, const Line& a, const Line& b) MIDGE_INLINE_LAMBDA {
    step[8 * row] = Ssub16(a.at[0], b.at[0]);
    step[8 * row + 2] = Ssub16(a.at[1], b.at[1]);
    step[8 * row + 4] = Ssub16(a.at[2], b.at[2]);
    step[8 * row + 6] = Ssub16(a.at[3], b.at[3]);
  };
  const Line second = TransformRow<kOdd>(window + pitch, channels);
  subtract(3, second, TransformRow<kOdd>(window + 3 * pitch, channels));
  const Line third = TransformRow<kOdd>(window + 2 * pitch, channels);
  step[8] = Sadd16(second.at[0], third.at[0]);
  step[10] = Sadd16(second.at[1], third.at[1]);
  step[12] = Sadd16(second.at[2], third.at[2]);
  step[14] = Sadd16(second.at[3], third.at[3]);
  subtract(2, third, second);
  subtract(0, TransformRow<kOdd>(window, channels), third);
}

void TransformTile(int32_t* steps, const int8_t* window, uint32_t channels, uint32_t pitch) {
  for (uint32_t next = 0; next < channels; next += 4, steps += 2 * kRowWords) {
    const int8_t* word = window + Min(next, channels - 4);
    TransformStep<false>(steps, word, channels, pitch);
    TransformStep<true>(steps + kRowWords, word, channels, pitch);
  }
}

// Where a tile's outputs go. Past an odd edge the offset is 0, and the true output is written last.
struct Tile {
  int8_t* output;
  uint32_t right;
  uint32_t down;
};

// MultiplyBlock fills the rows of sums, and returns the block's units. FinishBlock turns one tile's
// running sums into its outputs for those units, by the matrix A.
#if MIDGE_DSP_ASM

// r0 inputs   r1 filter   r2, r3 the tiles' words   r4, r5 two units' words   r6 to lr the sums
// clang-format off
#define MIDGE_TWO_UNITS(offset, a, b, c, d) \
  "ldr r4, [r1, #" offset "]\n"             \
  "ldr r5, [r1, #" offset " + 4]\n"         \
  "smlad " a ", r2, r4, " a "\n"            \
  "smlad " b ", r3, r4, " b "\n"            \
  "smlad " c ", r2, r5, " c "\n"            \
  "smlad " d ", r3, r5, " d "\n"
#define MIDGE_STEP(index)                                 \
  "2" index ":\n"                                         \
  "ldr r2, [r0, #128 * " index "]\n"                      \
  "ldr r3, [r0, #128 * " index " + 4]\n"                  \
  MIDGE_TWO_UNITS("16 * " index, "r6", "r7", "r8", "r9")  \
  MIDGE_TWO_UNITS("16 * " index " + 8", "r10", "r11", "r12", "lr")

__attribute__((naked, noinline)) const WinogradUnit* MultiplyBlock(int32_t* /*rows*/,
                                                                   const int32_t* /*filter*/,
                                                                   uint32_t /*steps*/) {
  __asm__(
      "push {r4-r11, lr}\n"
      "negs r2, r2\n"
      "and r2, r2, #7\n"
      "sub r0, r0, r2, lsl #7\n"
      "movs r6, #0\n"
      "movs r7, #0\n"
      "mov r8, r6\n"
      "mov r9, r6\n"
      "mov r10, r6\n"
      "mov r11, r6\n"
      "mov r12, r6\n"
      "mov lr, r6\n"
      "b 1f\n"
      "3:\n"
      "str r6, [r0, #128]\n"
      "str r7, [r0, #132]\n"
      "str r8, [r0, #256]\n"
      "str r9, [r0, #260]\n"
      "str r10, [r0, #384]\n"
      "str r11, [r0, #388]\n"
      "str r12, [r0, #512]\n"
      "str lr, [r0, #516]\n"
      "uxtb r2, r2\n"
      "subs r0, r0, r3\n"
      "1:\n"
      "sub r1, r1, r2, lsl #4\n"
      "tbb [pc, r2]\n"
      "2: .byte (20f - 2b) / 2, (21f - 2b) / 2, (22f - 2b) / 2, (23f - 2b) / 2, (24f - 2b) / 2\n"
      ".byte (25f - 2b) / 2, (26f - 2b) / 2, (27f - 2b) / 2, (4f - 2b) / 2, 0\n"
      "4:\n"
      "add r0, r1, #128\n"
      "pop {r4-r11, pc}\n"
      MIDGE_STEP("0") MIDGE_STEP("1") MIDGE_STEP("2") MIDGE_STEP("3")
      MIDGE_STEP("4") MIDGE_STEP("5") MIDGE_STEP("6") MIDGE_STEP("7")
      "ldr r2, [r0, #1024]\n"
      "ldr r3, [r0, #1028]\n"
      "add r0, r0, #1024\n"
      "adds r1, #128\n"
      "cmp r2, #0x80008000\n"
      "ble 3b\n"
      "b 20b\n");
}

// r0 sums   r1 unit   r2 output   r3 right   r4 down   r5 zero point
// r6, r7 the top outputs   r9, r10 the bottom ones
#define MIDGE_LOAD_ROW(first)               \
  "ldr r8, [r0, #8 * " first "]\n"          \
  "ldr r11, [r0, #8 * " first " + 8]\n"     \
  "ldr r12, [r0, #8 * " first " + 16]\n"    \
  "ldr lr, [r0, #8 * " first " + 24]\n"     \
  "sub r11, r12\n"                          \
  "sub r8, lr, r8\n"                        \
  "add r8, r8, r11, lsl #1\n" /* The row's part of a right output. */
#define MIDGE_REQUANTIZE(sum)                \
  "add " sum ", r8, " sum ", asr #2\n"       \
  "smmlar " sum ", " sum ", r11, " sum "\n"  \
  "add " sum ", " sum ", " sum ", asr #31\n" \
  "smmlsr " sum ", " sum ", r12, r5\n"       \
  "ssat " sum ", #8, " sum "\n"

__attribute__((naked, noinline)) void FinishBlock(const int32_t* /*sums*/,
                                                  const WinogradUnit* /*unit*/,
                                                  const Tile& /*tile*/, int32_t /*zero_point*/) {
  __asm__(
      "add r12, r1, #48\n"
      "push {r4-r12, lr}\n"
      "mov r5, r3\n"
      "ldm r2, {r2-r4}\n"
      "1:\n"
      "ldr r6, [r0, #24]\n"
      MIDGE_LOAD_ROW("4")
      "sub r6, r12, r6\n"
      "mov r7, r8\n"
      "mov r10, lr\n"
      MIDGE_LOAD_ROW("8")
      "sub r10, r12, r10\n"
      "sub r9, r6, r10\n"
      "add r6, r10\n"
      "sub r10, r7, r8\n"
      "add r7, r8\n"
      "sub r9, lr\n"
      MIDGE_LOAD_ROW("12")
      "add r9, r12\n"
      "add r10, r8\n"
      MIDGE_LOAD_ROW("0")
      "add r6, r12\n"
      "add r7, r8\n"
      "ldr lr, [sp, #32]\n"
      "ldr r11, [r1, #4]\n"
      "ldr r12, [r1, #8]\n"
      "ldr r8, [r1], #12\n"
      MIDGE_REQUANTIZE("r6") MIDGE_REQUANTIZE("r7") MIDGE_REQUANTIZE("r9") MIDGE_REQUANTIZE("r10")
      "add r8, r2, r4\n"
      "adds r0, #128\n"
      "strb r10, [r8, r3]\n"
      "strb r9, [r8]\n"
      "strb r7, [r2, r3]\n"
      "strb r6, [r2], #1\n"
      "cmp r1, lr\n"
      "bne 1b\n"
      "pop {r4-r12, pc}\n");
}
// clang-format on

#else

const WinogradUnit* MultiplyBlock(int32_t* rows, const int32_t* filter, uint32_t steps) {
  int32_t sums[kWinogradUnits][2] = {};
  for (uint32_t place = 0; place < kWinogradPlaces; ++place) {
    int32_t* inputs = rows + 2 * place;
    for (uint32_t step = 0; step < steps; ++step, inputs += kRowWords) {
      for (auto& unit : sums) {
        unit[0] = Smlad(inputs[0], *filter, unit[0]);
        unit[1] = Smlad(inputs[1], *filter++, unit[1]);
      }
    }
    for (const auto& unit : sums) {
      inputs += kRowWords;
      inputs[0] = unit[0];
      inputs[1] = unit[1];
    }
  }
  return reinterpret_cast<const WinogradUnit*>(filter);
}

void FinishBlock(const int32_t* sums, const WinogradUnit* unit, const Tile& tile,
                 int32_t zero_point) {
  int8_t* output = tile.output;
  const WinogradUnit* const end = unit + kWinogradUnits;
  do {
    const auto sum = [sums](uint32_t place) MIDGE_INLINE_LAMBDA { return Bits(sums[2 * place]); };
    const auto left = [&](uint32_t row) MIDGE_INLINE_LAMBDA {
      return sum(4 * row + 2) - (row != 0 ? sum(4 * row - 1) : 0);
    };
    const auto right = [&](uint32_t row) MIDGE_INLINE_LAMBDA {
      return 2 * (sum(4 * row + 1) - sum(4 * row + 2)) + sum(4 * row + 3) - sum(4 * row);
    };
    const uint32_t left1 = left(1), right1 = right(1), left2 = left(2), right2 = right(2);
    const uint32_t top_left = left1 + left2 + left(0), top_right = right1 + right2 + right(0);
    const uint32_t bottom_left = left1 - left2 + left(3), bottom_right = right1 - right2 + right(3);

    const WinogradUnit constants = *unit;
    const auto finish = [&](uint32_t four_times) MIDGE_INLINE_LAMBDA {
      return static_cast<int8_t>(Requantize(AddWrapping(constants.bias, Signed(four_times) >> 2),
                                            {constants.fraction, constants.power}, zero_point));
    };
    const uint32_t down = tile.down, across = tile.right;
    output[down + across] = finish(bottom_right);
    output[down] = finish(bottom_left);
    output[across] = finish(top_right);
    *output++ = finish(top_left);
    sums += kRowWords;
  } while (++unit != end);
}

#endif

Tile TileAt(const WinogradParams& params, int8_t* output, uint32_t index) {
  const ConvShape& shape = params.tiles.shape;
  const uint32_t row = index / Bits(shape.window.x.output);
  const uint32_t image = row / Bits(shape.window.y.output);
  const uint32_t y = row % Bits(shape.window.y.output) * 2;
  const uint32_t x = index % Bits(shape.window.x.output) * 2;
  const uint32_t pixel = (image * params.output_height + y) * params.output_width + x;
  return {output + pixel * shape.output_channels,
          x + 1 < params.output_width ? shape.output_channels : 0,
          y + 1 < params.output_height ? shape.output_channels * params.output_width : 0};
}

}  // namespace

Outcome WinogradConvInt8(Call& call) {
  const auto& params = call.params<WinogradParams>();
  const Int8Levels& levels = params.tiles.levels;
  const uint32_t channels = params.tiles.shape.input_channels;
  const uint32_t units = params.tiles.shape.output_channels;
  const uint32_t steps = WinogradSteps(channels);
  auto* const rows = call.operand<int32_t>(kScratch);
  int32_t* const sums = rows + (steps + 1) * kRowWords;
  auto* const patch = reinterpret_cast<int8_t*>(sums + kWinogradUnits * kRowWords);
  EndSteps(rows + steps * kRowWords, steps);
  Patches patches(params.tiles, call.operand<const int8_t>(kInput), call.begin);

  for (uint32_t index = call.begin; index < call.end; index += 2) {
    const uint32_t count = Min<uint32_t>(call.end - index, 2);
    Tile tiles[2];
    for (uint32_t i = 0; i < count; ++i) {
      uint32_t gap = 0;
      const int8_t* window = patches.Take(patch, gap);
      TransformTile(rows + i, window, channels, patches.row_bytes() + gap);
      tiles[i] = TileAt(params, call.operand<int8_t>(kOutput), index + i);
    }

    const auto* filter = call.operand<const int32_t>(kFilter);
    for (uint32_t left = units;;) {
      const WinogradUnit* block = MultiplyBlock(rows, filter, steps);
      filter = reinterpret_cast<const int32_t*>(block + kWinogradUnits);
      const uint32_t advance = Min(left - kWinogradUnits, kWinogradUnits);
      for (uint32_t i = 0; i < count; ++i) {
        FinishBlock(sums + i, block, tiles[i], levels.output_zero_point);
        tiles[i].output += advance;
      }
      if (advance == 0) break;
      left -= advance;
    }

    if (levels.min == INT8_MIN && levels.max == INT8_MAX) continue;
    for (uint32_t i = 0; i < count; ++i) {
      int8_t* const top = tiles[i].output - (units - kWinogradUnits);
      ClampBytes(top, units + tiles[i].right, levels.min, levels.max);
      ClampBytes(top + tiles[i].down, units + tiles[i].right, levels.min, levels.max);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
