#include "kernels/dsp/pool.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/lane_sums.h"
#include "kernels/portable/pool.h"
#include "kernels/portable/window_patch.h"

namespace midge::dsp {
namespace {

// Neighbouring output pixels whose windows have the same shape. Steps are in bytes.
struct Run {
  const int8_t* corner;  // Of the first window.
  int8_t* output;
  uint32_t pixels;
  uint32_t pixel_step;  // From one window to the next.
  uint32_t rows;
  uint32_t columns;
  uint32_t depth;
  uint32_t row_step;
};

// Where a pixel's channels do not fill whole words, two of its words overlap.
using PoolRun = void (*)(const Run& run);

MIDGE_NOINLINE void AverageLargeWindow(const Run& run, const int8_t* corner, int8_t* output) {
  int32_t sums[4];
  sums[0] = sums[1] = sums[2] = sums[3] = 0;
  for (uint32_t row = 0; row < run.rows; ++row) {
    AddLanes(corner + row * run.row_step, run.columns, run.depth, sums);
  }
  const int32_t count = Signed(run.rows * run.columns);
  for (const int32_t sum : sums) {
    *output++ = static_cast<int8_t>(Ssat8(portable::RoundedAverage(sum, count)));
  }
}

// The sums fit halfwords. `reciprocal` is a little over 2^30 / count: enough to take halves away
// from zero, and too little to move any other quotient.
MIDGE_INLINE void AverageSmallWindow(const Run& run, const int8_t* corner, int32_t reciprocal,
                                     int8_t* output) {
  int32_t even = 0;
  int32_t odd = 0;
  uint32_t rows = run.rows;
  const uint32_t last = (run.columns - 1) * run.depth;
#if MIDGE_DSP_ASM
  int32_t at, values;
  __asm__(
      "1:\n"
      "mov %[at], %[last]\n"
      "2:\n"
      "ldr %[values], [%[row], %[at]]\n"
      "subs %[at], %[depth]\n"
      "sxtab16 %[even], %[even], %[values]\n"
      "sxtab16 %[odd], %[odd], %[values], ror #8\n"
      "bge 2b\n"
      "add %[row], %[row_step]\n"
      "subs %[rows], #1\n"
      "bne 1b\n"
      : [even] "+&r"(even), [odd] "+&r"(odd), [row] "+&r"(corner), [rows] "+&r"(rows),
        [at] "=&r"(at), [values] "=&r"(values)
      : [last] "r"(last), [depth] "r"(run.depth), [row_step] "r"(run.row_step)
      : "cc", "memory");
#else
  while (rows-- != 0) {
    for (uint32_t at = 0; at <= last; at += run.depth) {
      const int32_t values = LoadWord(corner + rows * run.row_step + at);
      even = Sxtab16(even, values);
      odd = Sxtab16Ror8(odd, values);
    }
  }
#endif
  output[0] = static_cast<int8_t>(Smmulr(4 * Bottom(even), reciprocal));
  output[1] = static_cast<int8_t>(Smmulr(4 * Bottom(odd), reciprocal));
  output[2] = static_cast<int8_t>(Smmulr(4 * Top(even), reciprocal));
  output[3] = static_cast<int8_t>(Smmulr(4 * Top(odd), reciprocal));
}

MIDGE_NOINLINE void AverageSmallPixel(const Run& run, const int8_t* corner, int32_t reciprocal,
                                      int8_t* output) {
  uint32_t channel = run.depth;
  do {
    channel -= Min<uint32_t>(channel, 4);
    AverageSmallWindow(run, corner + channel, reciprocal, output + channel);
  } while (channel != 0);
}

void AverageRun(const Run& run) {
  constexpr uint32_t kSmallWindow = 32;
  const uint32_t count = run.rows * run.columns;
  const int32_t reciprocal = Signed((uint32_t{1} << 30) / count + 1);
  for (uint32_t pixel = 0; pixel < run.pixels; ++pixel) {
    const int8_t* corner = run.corner + pixel * run.pixel_step;
    int8_t* output = run.output + pixel * run.depth;
    if (count <= kSmallWindow) {
      AverageSmallPixel(run, corner, reciprocal, output);
      continue;
    }
    for (uint32_t channel = run.depth; channel != 0;) {
      channel -= Min<uint32_t>(channel, 4);
      AverageLargeWindow(run, corner + channel, output + channel);
    }
  }
}

// In each channel, the largest of five pixels. `fifth` may be `output`.
MIDGE_INLINE void MaxOfFive(const int8_t* first, uint32_t to_right, uint32_t to_bottom,
                            const int8_t* fifth, int8_t* output, uint32_t depth) {
  const int8_t* second = first + to_right;
  const int8_t* third = first + to_bottom;
  const int8_t* fourth = third + to_right;
#if MIDGE_DSP_ASM
  int32_t a, b, c, spare;
  __asm__ volatile(
      "subs %[at], #4\n"
      "1:\n"
      "ldr %[a], [%[first], %[at]]\n"
      "ldr %[b], [%[second], %[at]]\n"
      "ldr %[c], [%[third], %[at]]\n"
      "ssub8 %[spare], %[a], %[b]\n"
      "sel %[a], %[a], %[b]\n"
      "ssub8 %[spare], %[a], %[c]\n"
      "sel %[a], %[a], %[c]\n"
      "ldr %[b], [%[fourth], %[at]]\n"
      "ldr %[c], [%[fifth], %[at]]\n"
      "ssub8 %[spare], %[a], %[b]\n"
      "sel %[a], %[a], %[b]\n"
      "ssub8 %[spare], %[a], %[c]\n"
      "sel %[a], %[a], %[c]\n"
      "str %[a], [%[output], %[at]]\n"
      "subs %[at], #4\n"
      "bge 1b\n"
      "cmn %[at], #4\n"
      "mov %[at], #0\n"
      "bne 1b\n"
      : [at] "+&r"(depth), [a] "=&r"(a), [b] "=&r"(b), [c] "=&r"(c), [spare] "=&r"(spare)
      : [first] "r"(first), [second] "r"(second), [third] "r"(third), [fourth] "r"(fourth),
        [fifth] "r"(fifth), [output] "r"(output)
      : "cc", "memory");
#else
  do {
    depth -= Min<uint32_t>(depth, 4);
    const int32_t top = MaxBytes(LoadWord(first + depth), LoadWord(second + depth));
    const int32_t bottom = MaxBytes(LoadWord(third + depth), LoadWord(fourth + depth));
    StoreWord(output + depth, MaxBytes(MaxBytes(top, bottom), LoadWord(fifth + depth)));
  } while (depth != 0);
#endif
}

// Takes a window two by two taps at a time; the output gathers the largest so far.
void MaxRun(const Run& run) {
  const int8_t* corner = run.corner;
  int8_t* output = run.output;
  for (uint32_t pixels = run.pixels;; corner += run.pixel_step, output += run.depth) {
    const int8_t* largest = corner;
    uint32_t row = 0;
    do {
      const uint32_t to_bottom = row + 1 < run.rows ? run.row_step : 0;
      uint32_t column = 0;
      do {
        const uint32_t to_right = column + 1 < run.columns ? run.depth : 0;
        MaxOfFive(corner + row * run.row_step + column * run.depth, to_right, to_bottom, largest,
                  output, run.depth);
        largest = output;
      } while ((column += 2) < run.columns);
    } while ((row += 2) < run.rows);
    if (--pixels == 0) return;
  }
}

Outcome Pool(const Call& call, PoolRun pool_run) {
  const auto& params = call.params<PoolParams<int32_t>>();
  const WindowAxis& x = params.window.x;
  Run run;
  run.depth = params.channels;
  run.pixel_step = Bits(x.stride) * run.depth;
  run.row_step = Bits(x.input) * run.depth;
  for (uint32_t pixel = call.begin; pixel < call.end; pixel += run.pixels) {
    const portable::WindowPatch patch = portable::PatchAt(params.window, pixel);
    run.corner = call.operand<const int8_t>(0) + patch.first_pixel * run.depth;
    run.output = call.operand<int8_t>(1) + pixel * run.depth;
    // Whole rows of the image are one long row.
    const bool whole_rows = patch.columns == Bits(x.input);
    run.rows = whole_rows ? 1 : patch.rows;
    run.columns = whole_rows ? patch.rows * patch.columns : patch.columns;
    run.pixels = 1;
    if (patch.columns == Bits(x.taps)) {
      const uint32_t last_inside = Bits(x.input + x.padding - x.taps) / Bits(x.stride);
      const uint32_t run_end = Min(last_inside + 1, Bits(x.output));
      run.pixels = Min(run_end - pixel % Bits(x.output), call.end - pixel);
    }
    pool_run(run);
  }
  ClampBytes(call.operand<int8_t>(1) + call.begin * run.depth, (call.end - call.begin) * run.depth,
             params.min, params.max);
  return Outcome::kDone;
}

}  // namespace

Outcome AveragePoolInt8(Call& call) { return Pool(call, AverageRun); }
Outcome MaxPoolInt8(Call& call) { return Pool(call, MaxRun); }

}  // namespace midge::dsp
