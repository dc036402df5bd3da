#include "kernels/helium/depthwise_wide.h"

#include "kernels/fixed_point.h"
#include "kernels/helium/assembly.h"
#include "kernels/helium/blocks.h"
#include "kernels/helium/window_runs.h"
#include "kernels/portable/depthwise.h"
#include "kernels/spatial_params.h"

namespace midge::helium {

#if MIDGE_HAS_HELIUM

namespace {

using namespace matrix_operand;

// The taps of a run that lie inside the image. Steps count bytes. The assembly finds some fields
// by their offsets.
struct TapGrid {
  uint32_t rows;  // 0 if there are no such taps.
  uint32_t columns;
  uint32_t input_step;
  uint32_t filter_step;
  uint32_t input_skip;  // From past a row's last tap to the next row's first.
  uint32_t filter_skip;
};

// Calls compute(grid, input, filter, channel, output) for each eight channels of each pixel, from
// the last down. The first eight may repeat some.
template <typename T, typename Weight, typename Compute>
MIDGE_INLINE void ForEachBlock(const Call& call, Compute compute) {
  const auto& shape = call.params<DepthwiseShape>();
  const uint32_t channels = shape.output_channels;
  const auto width = static_cast<uint32_t>(shape.window.x.taps);
  const uint32_t filter_step = channels * sizeof(Weight);
  T* output = call.operand<T>(kOutput) + call.begin * channels;
  WindowRuns runs(shape.window, call.operand<const T>(kInput), channels * sizeof(T), call.begin);
  for (uint32_t left = call.end - call.begin; left != 0;) {
    const WindowRun& run = runs.Take(left);
    const uint32_t columns = run.columns.count;
    const TapGrid grid = {columns != 0 ? run.rows.count : 0,
                          columns,
                          runs.column_step(),
                          filter_step,
                          runs.row_step() - columns * runs.column_step(),
                          (width - columns) * filter_step};
    const uintptr_t filter = reinterpret_cast<uintptr_t>(call.operand<const Weight>(kFilter)) +
                             (run.rows.first * width + run.columns.first) * filter_step;
    uintptr_t input = run.start;
    left -= run.pixels;
    for (uint32_t pixels = run.pixels; pixels != 0; --pixels) {
      uint32_t channel = channels;
      do {
        channel -= Min(channel, kMinWideDepthwiseChannels);
        compute(grid, input + channel * sizeof(T), filter + channel * sizeof(Weight), channel,
                output + channel);
      } while (channel != 0);
      input += runs.pixel_step();
      output += channels;
    }
  }
}

// Clears two vectors of sums, and runs `tap` for each tap. It must move on by the two steps.
// clang-format off
#define MIDGE_SUM_TAPS(tap)                                                                     \
  uint32_t rows = grid.rows;                                                                    \
  __asm__("vmov.i32 %q[low], #0\n"                                                              \
          "cmp %[rows], #0\n"                                                                   \
          "vmov.i32 %q[high], #0\n"                                                             \
          "beq 3f\n"                                                                            \
          "1: ldr lr, [%[grid], #4]\n"                                                          \
          "dls lr, lr\n"                                                                        \
          "2:" tap                                                                              \
          "le lr, 2b\n"                                                                         \
          "ldr lr, [%[grid], #16]\n"                                                            \
          "subs %[rows], #1\n"                                                                  \
          "add %[input], lr\n"                                                                  \
          "ldr lr, [%[grid], #20]\n"                                                            \
          "add %[filter], lr\n"                                                                 \
          "bne 1b\n"                                                                            \
          "3:"                                                                                  \
          : [low] "=&w"(low), [high] "=&w"(high), [input] "+&r"(input), [filter] "+&l"(filter), \
            [rows] "+&r"(rows)                                                                  \
          : [grid] "r"(&grid), [input_step] "r"(grid.input_step),                               \
            [filter_step] "r"(grid.filter_step)                                                 \
          : "lr", "q0", "q1", "q2", "q3", "cc", "memory")
// clang-format on

}  // namespace

Outcome DepthwiseInt16(Call& call) {
  static constexpr int64_t kNoBias[kMinWideDepthwiseChannels] = {};
  const auto& [shape, levels] = call.params<DepthwiseIntegerParams>();
  const CompactScales scales = {call.operand<const int32_t>(kScales), shape.output_channels};
  const auto* bias = call.operand<const int64_t>(kBias);
  const int32_t min = levels.min;
  const int32_t max = levels.max;
  ForEachBlock<int16_t, int8_t>(call, [&](const TapGrid& grid, uintptr_t input, uintptr_t filter,
                                          uint32_t channel, int16_t* output) {
    // The even channels, and the odd ones.
    IntegerLanes low;
    IntegerLanes high;
    MIDGE_SUM_TAPS(
        "vldrh.s16 q0, [%[input]]\n"
        "add %[input], %[input_step]\n"
        "vldrb.s16 q1, [%[filter]]\n"
        "vmullb.s16 q2, q0, q1\n"
        "add %[filter], %[filter_step]\n"
        "vmullt.s16 q3, q0, q1\n"
        "vadd.i32 %q[low], %q[low], q2\n"
        "vadd.i32 %q[high], %q[high], q3\n");
    // Dropping low bits before a rounding shift does not change its result.
    __asm__ volatile(
        "vld40.32 {q0, q1, q2, q3}, [%[bias]]\n"
        "vld41.32 {q0, q1, q2, q3}, [%[bias]]\n"
        "vld42.32 {q0, q1, q2, q3}, [%[bias]]\n"
        "vld43.32 {q0, q1, q2, q3}, [%[bias]]\n"
        "vadd.i32 %q[low], %q[low], q0\n"
        "vld20.32 {q0, q1}, [%[multipliers]]\n"
        "vadd.i32 %q[high], %q[high], q2\n"
        "vld21.32 {q0, q1}, [%[multipliers]]\n"
        "vqdmulh.s32 q0, q0, %q[low]\n"
        "vldrb.s16 q2, [%[shifts]]\n"
        "vrshl.s32 q0, q0, q2\n"
        "vqdmulh.s32 q1, q1, %q[high]\n"
        "vmovlt.s16 q2, q2\n"
        "vrshl.s32 q1, q1, q2\n"
        "vqmovnb.s32 q0, q0\n"
        "vqmovnt.s32 q0, q1\n"
        "vdup.16 q1, %[min]\n"
        "vmax.s16 q0, q0, q1\n"
        "vdup.16 q1, %[max]\n"
        "vmin.s16 q0, q0, q1\n"
        "vstrh.16 q0, [%[output]]\n"
        : [low] "+&w"(low), [high] "+&w"(high)
        : [bias] "r"(bias != nullptr ? bias + channel : kNoBias),
          [multipliers] "r"(scales.multipliers + channel), [shifts] "l"(scales.shifts() + channel),
          [min] "r"(min), [max] "r"(max), [output] "r"(output)
        : "q0", "q1", "q2", "q3", "memory");
  });
  return Outcome::kDone;
}

#else

Outcome DepthwiseInt16(Call& call) {
  NeedsHelium(call);
  return Outcome::kDone;
}

#endif

#if MIDGE_HAS_HELIUM_FLOAT

Outcome DepthwiseFloat32(Call& call) {
  static constexpr float kNoBias[kMinWideDepthwiseChannels] = {};
  const auto& params = call.params<DepthwiseFloatParams>();
  const auto* bias = call.operand<const float>(kBias);
  ForEachBlock<float, float>(call, [&](const TapGrid& grid, uintptr_t input, uintptr_t filter,
                                       uint32_t channel, float* output) {
    FloatLanes low;
    FloatLanes high;
    MIDGE_SUM_TAPS(
        "vldrw.32 q0, [%[input]]\n"
        "vldrw.32 q2, [%[input], #16]\n"
        "add %[input], %[input_step]\n"
        "vldrw.32 q1, [%[filter]]\n"
        "vfma.f32 %q[low], q0, q1\n"
        "vldrw.32 q3, [%[filter], #16]\n"
        "vfma.f32 %q[high], q2, q3\n"
        "add %[filter], %[filter_step]\n");
    __asm__ volatile(
        "vldrw.32 q0, [%[bias]]\n"
        "vadd.f32 %q[low], %q[low], q0\n"
        "vldrw.32 q0, [%[bias], #16]\n"
        "vadd.f32 %q[high], %q[high], q0\n"
        "vdup.32 q0, %[min]\n"
        MIDGE_HELIUM_CLAMP_FLOATS("%q[low]", "q0")
        "vstrw.32 %q[low], [%[output]]\n"
        MIDGE_HELIUM_CLAMP_FLOATS("%q[high]", "q0")
        "vstrw.32 %q[high], [%[output], #16]\n"
        : [low] "+&w"(low), [high] "+&w"(high)
        : [bias] "r"(bias != nullptr ? bias + channel : kNoBias), [min] "r"(params.min),
          [max] "r"(params.max), [output] "r"(output)
        : "q0", MIDGE_HELIUM_PREDICATE, "memory");
  });
  return Outcome::kDone;
}

#else

// Helium's floating-point half is an option.
Outcome DepthwiseFloat32(Call& call) { return portable::DepthwiseFloat32(call); }

#endif

}  // namespace midge::helium
