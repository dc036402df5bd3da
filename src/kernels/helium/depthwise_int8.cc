#include "kernels/helium/depthwise_int8.h"

#include "kernels/helium/assembly.h"
#include "kernels/helium/patches.h"
#include "kernels/helium/window_runs.h"

namespace midge::helium {
namespace {

// The assembly finds each field by its offset.
struct Job {
  const uint32_t* offsets;  // 0: of each tap, from `input`.
  uint32_t quartets;        // 4: of taps, after the first tap.
  const void* blocks;       // 8
  uint32_t channels;        // 12
  uint32_t input_step;      // 16
  uint32_t pixels;          // 20: it is used up.
  uintptr_t input;          // 24
  int8_t* output;           // 28
  int32_t zero_point;       // 32
  uint32_t unused;
  int8_t limits[2][16];  // 40: min and max.
};

#if MIDGE_HAS_HELIUM

// r0: job   r1: input   r2: output   r3: block   r4: offsets   r5, r6: two taps   r7: quartets
// r8: 2^15   r10: zero point   r11: the pixel's input   r12: its output
// q4, q5, q6, q7: the sums of channels 4 * lane + 0, 1, 2, 3

// clang-format off
// It finds the first tap's weights in q1, and leaves the block's next vector there. Multiplying a
// lane by 2^15 / 2^31 extracts its top half, on the multiply unit.
#define MIDGE_TWO_TAPS          \
  "vldrb.s8 q0, [r5]\n"         \
  "vmullb.s8 q2, q0, q1\n"      \
  "vldrb.s8 q3, [r6]\n"         \
  "vmullt.s8 q0, q0, q1\n"      \
  "vldrb.s8 q1, [r3]\n"         \
  "vmullb.s8 q1, q3, q1\n"      \
  "ldrd r5, r6, [r4], #8\n"     \
  "vadd.i16 q2, q2, q1\n"       \
  "vldrb.s8 q1, [r3], #16\n"    \
  "vmullt.s8 q1, q3, q1\n"      \
  "vmovlb.s16 q3, q2\n"         \
  "vqdmlah.s32 q6, q2, r8\n"    \
  "vadd.i16 q0, q0, q1\n"       \
  "add r5, r1\n"                \
  "vadd.i32 q4, q4, q3\n"       \
  "vqdmlah.s32 q7, q0, r8\n"    \
  "vmovlb.s16 q0, q0\n"         \
  "vldrb.s8 q1, [r3], #16\n"    \
  "add r6, r1\n"                \
  "vadd.i32 q5, q5, q0\n"

// It finds the biases in q1, and `next` loads that register anew.
#define MIDGE_SCALE(sums, tip, meanwhile, next) \
  "vadd.i32 " sums ", " sums ", q1\n"           \
  "vldrw.32 q2, [r3], #16\n"                    \
  "vqrdmulh.s32 " sums ", " sums ", q2\n"       \
  "vldrw.32 q3, [r3], #16\n"                    \
  tip(sums, "q2")                               \
  meanwhile                                     \
  "vqrdmlash.s32 " sums ", q3, r10\n"           \
  "vldrw.32 q1, " next "\n"

#define MIDGE_NO_TIP(lanes, spare) ""

#define MIDGE_DEPTHWISE(tip)                                            \
  MIDGE_HELIUM_ENTER                                                    \
  "ldrd r11, r12, [r0, #24]\n"                                          \
  "ldr r10, [r0, #32]\n"                                                \
  "mov r8, #0x8000\n"                                                   \
  "1: ldrd r3, r4, [r0, #8]\n"                                          \
  "mov r1, r11\n"                                                       \
  "mov r2, r12\n"                                                       \
  "add r12, r4\n"                                                       \
  "dlstp.8 lr, r4\n"                                                    \
  "2: ldrd r4, r7, [r0]\n"                                              \
  "vldrb.s8 q1, [r3], #16\n"                                            \
  "ldr r5, [r4], #4\n"                                                  \
  "add r5, r1\n"                                                        \
  "vldrb.s8 q0, [r5]\n"                                                 \
  "vmullb.s8 q6, q0, q1\n"                                              \
  "ldrd r5, r6, [r4], #8\n"                                             \
  "vmovlb.s16 q4, q6\n"                                                 \
  "vmullt.s8 q7, q0, q1\n"                                              \
  "vmovlt.s16 q6, q6\n"                                                 \
  "vldrb.s8 q1, [r3], #16\n"                                            \
  "vmovlb.s16 q5, q7\n"                                                 \
  "add r5, r1\n"                                                        \
  "add r6, r1\n"                                                        \
  "vmovlt.s16 q7, q7\n"                                                 \
  "3:" MIDGE_TWO_TAPS MIDGE_TWO_TAPS                                    \
  "subs r7, #1\n"                                                       \
  "bne 3b\n"                                                            \
  MIDGE_SCALE("q4", tip, "adds r1, #16\n", "[r3], #16")                 \
  MIDGE_SCALE("q6", tip, "vqmovnb.s32 q4, q4\n", "[r3], #16")           \
  MIDGE_SCALE("q5", tip, "vqmovnt.s32 q4, q6\n", "[r3], #16")           \
  MIDGE_SCALE("q7", tip, "vqmovnb.s32 q5, q5\n", "[r0, #40]")           \
  "vqmovnb.s16 q4, q4\n"                                                \
  "vldrw.32 q2, [r0, #56]\n"                                            \
  "vqmovnt.s32 q5, q7\n"                                                \
  "vqmovnt.s16 q4, q5\n"                                                \
  "vmax.s8 q4, q4, q1\n"                                                \
  "vmin.s8 q4, q4, q2\n"                                                \
  "vstrb.8 q4, [r2], #16\n"                                             \
  "letp lr, 2b\n"                                                       \
  "ldrd r1, r2, [r0, #16]\n"                                            \
  "subs r2, #1\n"                                                       \
  "str r2, [r0, #20]\n"                                                 \
  "add r11, r1\n"                                                       \
  "bne 1b\n" MIDGE_HELIUM_LEAVE
// clang-format on

MIDGE_HELIUM_NAKED void ComputePixels(Job& /*job*/) { __asm__(MIDGE_DEPTHWISE(MIDGE_HELIUM_TIP)); }

MIDGE_HELIUM_NAKED void ComputeRectifiedPixels(Job& /*job*/) {
  __asm__(MIDGE_DEPTHWISE(MIDGE_NO_TIP));
}

#else

void ComputePixels(Job& job) { NeedsHelium(job); }
void ComputeRectifiedPixels(Job& job) { NeedsHelium(job); }

#endif

// A tap in the padding, or past the last, gets the offset `outside`.
MIDGE_INLINE void ListTaps(const WindowRuns& runs, const WindowRun& run, uint32_t outside,
                           uint32_t count, uint32_t* offsets) {
#if MIDGE_HAS_HELIUM
  uint32_t* to = offsets;
  __asm__ volatile(
      "vdup.32 q0, %[outside]\n"
      "dlstp.32 lr, %[count]\n"
      "1: vstrw.32 q0, [%[to]], #16\n"
      "letp lr, 1b\n"
      : [to] "+&r"(to)
      : [outside] "r"(outside), [count] "r"(count)
      : "lr", "q0", "memory");
  const auto width = static_cast<uint32_t>(runs.window().x.taps);
  if (run.rows.count == 0) return;
  for (uint32_t column = 0; column < run.columns.count; ++column) {
    to = offsets + run.rows.first * width + run.columns.first + column;
    uint32_t offset = column * runs.column_step();
    __asm__ volatile(
        "dls lr, %[rows]\n"
        "1: str %[offset], [%[to]]\n"
        "add %[offset], %[row_step]\n"
        "add %[to], %[to], %[width], lsl #2\n"
        "le lr, 1b\n"
        : [to] "+&r"(to), [offset] "+&r"(offset)
        : [rows] "r"(run.rows.count), [row_step] "r"(runs.row_step()), [width] "r"(width)
        : "lr", "memory");
  }
#else
  NeedsHelium(runs, run, outside, count, offsets);
#endif
}

// With four or eight channels, a vector takes in several pixels that lie side by side.
MIDGE_INLINE void ComputePiece(Job& job, const DepthwiseInt8Params& params, uint32_t pixels,
                               void (*compute)(Job&)) {
  uint32_t channels = params.channels;
  if (channels <= 8 && params.window.x.stride == 1) {
    const uint32_t bytes = pixels * channels;
    if (bytes >= 16) {
      job.pixels = bytes / 16;
      job.channels = job.input_step = 16;
      compute(job);
      job.input += bytes & ~15U;
      job.output += bytes & ~15U;
    }
    channels = bytes % 16;
    pixels = 1;
    if (channels == 0) return;
  }
  job.pixels = pixels;
  job.channels = channels;
  compute(job);
  job.output += pixels * channels;
}

Outcome Convolve(const Call& call, void (*compute)(Job&)) {
  const auto& params = call.params<DepthwiseInt8Params>();
  auto* offsets = call.operand<uint32_t>(3);
  const uint32_t taps = params.taps();
  const uint32_t offset_count = params.offset_count();
  const auto padding = reinterpret_cast<uintptr_t>(offsets + offset_count);
  Fill(offsets + offset_count, params.levels.input_zero_point, params.padding_bytes());
  WindowRuns runs(params.window, call.operand<const int8_t>(0), params.channels, call.begin);

  Job job;
  job.offsets = offsets;
  job.quartets = PaddedTaps(taps) / 4;
  job.blocks = call.operand<const uint8_t>(2);
  job.input_step = runs.pixel_step();
  job.output = call.operand<int8_t>(1) + call.begin * params.channels;
  job.zero_point = params.levels.output_zero_point;
  Fill(job.limits[0], params.levels.min, 16);
  Fill(job.limits[1], params.levels.max, 16);

  for (uint32_t left = call.end - call.begin; left != 0;) {
    const WindowRun& run = runs.Take(left);
    const bool padded = run.rows.count * run.columns.count != taps;
    left -= run.pixels;
    for (uint32_t done = 0, pixels = 0; done < run.pixels; done += pixels) {
      pixels = run.pixels - done;
      if (padded && pixels > params.padded_pixels) pixels = params.padded_pixels;
      job.input = run.start + done * runs.pixel_step();
      ListTaps(runs, run, padded ? static_cast<uint32_t>(padding - job.input) : 0, offset_count,
               offsets);
      ComputePiece(job, params, pixels, compute);
    }
  }
  return Outcome::kDone;
}

}  // namespace

Outcome DepthwiseInt8(Call& call) { return Convolve(call, ComputePixels); }

Outcome DepthwiseRectifiedInt8(Call& call) { return Convolve(call, ComputeRectifiedPixels); }

}  // namespace midge::helium
