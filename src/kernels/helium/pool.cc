#include "kernels/helium/pool.h"

#include "kernels/helium/assembly.h"
#include "kernels/helium/window_runs.h"
#include "kernels/portable/pool.h"
#include "kernels/portable/reduce.h"

namespace midge::helium {
namespace {

using Params = PoolParams<int32_t>;

// So many int8 values always add up within 16 bits.
constexpr uint32_t kMaxColumns = 256;
// Up to here, a reciprocal's excess moves no quotient but the halves.
constexpr uint32_t kMaxAveraged = 2048;

// Some rows of pixels, at least one of each. Steps count bytes.
struct Area {
  uint32_t rows;
  uint32_t columns;
  uint32_t step;
  uint32_t row_skip;  // From past a row's last pixel to the next row's first.
};

MIDGE_INLINE int8_t Finish(const portable::QuantizedSumParams& params, int32_t sum) {
  return static_cast<int8_t>(portable::FinishQuantizedSum(params, sum));
}

#if MIDGE_HAS_HELIUM

// Adds up to eight channels, over at most kMaxColumns columns, to the even and the odd sums.
MIDGE_INLINE void AddArea(uintptr_t input, Area area, uint32_t channels, IntegerLanes& even,
                          IntegerLanes& odd) {
  __asm__(
      "vctp.16 %[channels]\n"
      "1: vmov.i16 q1, #0\n"
      "dls lr, %[columns]\n"
      "2: vpst\n"
      "vldrbt.s16 q0, [%[input]]\n"
      "vadd.i16 q1, q1, q0\n"
      "add %[input], %[step]\n"
      "le lr, 2b\n"
      "vmovlb.s16 q0, q1\n"
      "add %[input], %[row_skip]\n"
      "vadd.i32 %q[even], %q[even], q0\n"
      "subs %[rows], #1\n"
      "vmovlt.s16 q0, q1\n"
      "vadd.i32 %q[odd], %q[odd], q0\n"
      "bne 1b\n"
      : [even] "+&w"(even), [odd] "+&w"(odd), [input] "+&l"(input), [rows] "+&r"(area.rows)
      : [channels] "r"(channels), [columns] "r"(area.columns), [step] "r"(area.step),
        [row_skip] "r"(area.row_skip)
      : "lr", "q0", "q1", MIDGE_HELIUM_PREDICATE, "cc", "memory");
}

MIDGE_INLINE void AveragePixel(const Params& params, uintptr_t input, const Area& area,
                               int8_t* output) {
  // A little over 2^31 / count, which takes halves away from zero.
  const uint32_t reciprocal =
      Min<uint32_t>(0x80000000U / (area.rows * area.columns) + 1, INT32_MAX);
  for (uint32_t channel = 0; channel < params.channels; channel += 8) {
    IntegerLanes even = {};
    IntegerLanes odd = {};
    AddArea(input + channel, area, params.channels - channel, even, odd);
    __asm__ volatile(
        "vqrdmulh.s32 q0, %q[even], %[reciprocal]\n"
        "vdup.16 q2, %[min]\n"
        "vqrdmulh.s32 q1, %q[odd], %[reciprocal]\n"
        "vctp.16 %[channels]\n"
        "vmovnt.i32 q0, q1\n"
        "vdup.16 q1, %[max]\n"
        "vmax.s16 q0, q0, q2\n"
        "vmin.s16 q0, q0, q1\n"
        "vpst\n"
        "vstrbt.16 q0, [%[output]]\n"
        :
        : [even] "w"(even), [odd] "w"(odd), [reciprocal] "r"(reciprocal), [min] "r"(params.min),
          [max] "r"(params.max), [channels] "r"(params.channels - channel),
          [output] "l"(output + channel)
        : "q0", "q1", "q2", MIDGE_HELIUM_PREDICATE, "memory");
  }
}

MIDGE_INLINE void MaxPixel(const Params& params, uintptr_t input, const Area& area,
                           int8_t* output) {
  for (uint32_t channel = 0; channel < params.channels; channel += 16) {
    uintptr_t at = input + channel;
    uint32_t rows = area.rows;
    __asm__ volatile(
        "vdup.8 q1, %[min]\n"
        "vctp.8 %[channels]\n"
        "1: dls lr, %[columns]\n"
        "2: vpst\n"
        "vldrbt.s8 q0, [%[at]]\n"
        "vmax.s8 q1, q1, q0\n"
        "add %[at], %[step]\n"
        "le lr, 2b\n"
        "add %[at], %[row_skip]\n"
        "subs %[rows], #1\n"
        "bne 1b\n"
        "vdup.8 q0, %[max]\n"
        "vmin.s8 q1, q1, q0\n"
        "vpst\n"
        "vstrbt.8 q1, [%[output]]\n"
        : [at] "+&r"(at), [rows] "+&r"(rows)
        : [min] "r"(params.min), [max] "r"(params.max), [channels] "r"(params.channels - channel),
          [columns] "r"(area.columns), [step] "r"(area.step), [row_skip] "r"(area.row_skip),
          [output] "r"(output + channel)
        : "lr", "q0", "q1", MIDGE_HELIUM_PREDICATE, "cc", "memory");
  }
}

// Sums `count` rows of `depth` values, of which it takes up to eight.
MIDGE_INLINE void SumColumns(const portable::QuantizedSumParams& params, const int8_t* input,
                             uint32_t channels, int8_t* output) {
  const auto [count, depth] = params.reduce.reduced.groups[0];
  IntegerLanes even = {};
  IntegerLanes odd = {};
  for (uint32_t done = 0; done < count; done += kMaxColumns) {
    AddArea(reinterpret_cast<uintptr_t>(input + done * depth),
            {1, Min(count - done, kMaxColumns), depth, 0}, channels, even, odd);
  }
  const IntegerLanes sums[2] = {even, odd};
  for (uint32_t channel = 0; channel < channels; ++channel) {
    output[channel] = Finish(params, sums[channel % 2][channel / 2]);
  }
}

#else

void AveragePixel(const Params& params, uintptr_t input, const Area& area, int8_t* output) {
  NeedsHelium(params, input, area, output);
}

void MaxPixel(const Params& params, uintptr_t input, const Area& area, int8_t* output) {
  NeedsHelium(params, input, area, output);
}

void SumColumns(const portable::QuantizedSumParams& params, const int8_t* input, uint32_t channels,
                int8_t* output) {
  NeedsHelium(params, input, channels, output);
}

#endif

template <typename Compute>
MIDGE_INLINE Outcome Pool(const Call& call, Compute compute) {
  const auto& params = call.params<Params>();
  int8_t* output = call.operand<int8_t>(1) + call.begin * params.channels;
  WindowRuns runs(params.window, call.operand<const int8_t>(0), params.channels, call.begin);
  for (uint32_t left = call.end - call.begin; left != 0;) {
    const WindowRun& run = runs.Take(left);
    const Area area = {run.rows.count, run.columns.count, params.channels,
                       runs.row_step() - run.columns.count * params.channels};
    uintptr_t input = run.start;
    left -= run.pixels;
    for (uint32_t pixels = run.pixels; pixels != 0; --pixels) {
      compute(params, input, area, output);
      input += runs.pixel_step();
      output += params.channels;
    }
  }
  return Outcome::kDone;
}

}  // namespace

Outcome AveragePoolInt8(Call& call) {
  const auto& [y, x] = call.params<Params>().window;
  const auto rows = static_cast<uint32_t>(Min(y.taps, y.input));
  const auto columns = static_cast<uint32_t>(Min(x.taps, x.input));
  if (columns > kMaxColumns || rows * columns > kMaxAveraged) {
    return portable::AveragePoolInt8(call);
  }
  return Pool(call, AveragePixel);
}

Outcome MaxPoolInt8(Call& call) { return Pool(call, MaxPixel); }

// The input is [blocks, count, depth], and `count` is summed.
Outcome QuantizedSumInt8(Call& call) {
  const auto& params = call.params<portable::QuantizedSumParams>();
  const auto [count, depth] = params.reduce.reduced.groups[0];
  if (params.reduce.reduced.Count() != count || count < 2) return portable::QuantizedSumInt8(call);
  const auto* input = call.operand<const int8_t>(0);
  auto* output = call.operand<int8_t>(1);
  for (uint32_t index = call.begin, channels = 0; index < call.end; index += channels) {
    const uint32_t channel = index % depth;
    const int8_t* first = input + (index - channel) * count + channel;
    channels = Min<uint32_t>(Min(depth - channel, call.end - index), 8);
    if (depth == 1) {
      output[index] = Finish(params, SumOfBytes(first, count));
    } else {
      SumColumns(params, first, channels, output + index);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::helium
