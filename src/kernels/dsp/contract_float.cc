// Three pixels by four channels. On a Cortex-M4 a multiply and an add take two cycles where the
// fused instruction takes three, and they round as TFLM's reference does; sums keep its order too.
#include "kernels/dsp/contract_float.h"

#include <stddef.h>

#include "kernels/dsp/simd.h"
#include "kernels/portable/contract.h"

namespace midge::dsp {
namespace {

constexpr uint32_t kChannels = 4;
constexpr float kZeros[kFloatTile * kChannels] = {};

// The assembly loads these fields in this order.
struct Block {
  const float* weights[kChannels];  // A row may be repeated.
  const float* inputs;
  uint32_t input_step;
  uint32_t pixels;
  uint32_t run;
  float sums[kFloatTile * kChannels];
};

#if MIDGE_DSP_ASM && defined(__ARM_FP) && (__ARM_FP & 4) != 0

static_assert(offsetof(Block, sums) == 32);

// r0-r3 weights   r4-r6 inputs   r8 pixels   r12 values left
// s0-s11 four rows of three weights   s12-s14 three inputs   s15, s28 products   s16-s27 sums
// clang-format off
#define MIDGE_TWO_PRODUCTS(input, weight_a, weight_b, sum_a, sum_b) \
  "vmul.f32 s15, " #input ", " #weight_a "\n"                       \
  "vmul.f32 s28, " #input ", " #weight_b "\n"                       \
  "vadd.f32 " #sum_a ", " #sum_a ", s15\n"                          \
  "vadd.f32 " #sum_b ", " #sum_b ", s28\n"
#define MIDGE_FIRST_INPUT(a, b, c, d) \
  MIDGE_TWO_PRODUCTS(s12, s0, s3, a, b) MIDGE_TWO_PRODUCTS(s12, s6, s9, c, d)
#define MIDGE_ONE_INPUT(from, a, b, c, d) \
  "vldmia " #from "!, {s12}\n" MIDGE_FIRST_INPUT(a, b, c, d)
#define MIDGE_THREE_INPUTS(from, a, b, c, d)                                   \
  "vldmia " #from "!, {s12-s14}\n" MIDGE_FIRST_INPUT(a, b, c, d)               \
  MIDGE_TWO_PRODUCTS(s13, s1, s4, a, b) MIDGE_TWO_PRODUCTS(s13, s7, s10, c, d) \
  MIDGE_TWO_PRODUCTS(s14, s2, s5, a, b) MIDGE_TWO_PRODUCTS(s14, s8, s11, c, d)
#define MIDGE_EACH_PIXEL(work)       \
  "cmp r8, #2\n"                     \
  "blo 8f\n"                         \
  "beq 7f\n"                         \
  work(r6, s24, s25, s26, s27)       \
  "7:\n" work(r5, s20, s21, s22, s23) \
  "8:\n" work(r4, s16, s17, s18, s19)

MIDGE_INLINE void AddRun(Block& block, const float* sums, uint32_t input, uint32_t filter) {
  register const float* r0 __asm__("r0") = sums;
  register uint32_t r6 __asm__("r6") = filter;
  register Block* r10 __asm__("r10") = &block;
  register uint32_t r11 __asm__("r11") = input;
  __asm__ volatile(
      "vldmia r0, {s16-s27}\n"
      "ldm %[block], {r0-r5, r8, r12}\n"
      "add r0, r0, r6, lsl #2\n"
      "add r1, r1, r6, lsl #2\n"
      "add r2, r2, r6, lsl #2\n"
      "add r3, r3, r6, lsl #2\n"
      "add r4, r4, %[input], lsl #2\n"
      "add r6, r4, r5, lsl #3\n"
      "add r5, r4, r5, lsl #2\n"
      "subs r12, r12, #3\n"
      "blo 2f\n"
      "1: vldmia r0!, {s0-s2}\n"
      "vldmia r1!, {s3-s5}\n"
      "vldmia r2!, {s6-s8}\n"
      "vldmia r3!, {s9-s11}\n"
      MIDGE_EACH_PIXEL(MIDGE_THREE_INPUTS)
      "subs r12, r12, #3\n"
      "bhs 1b\n"
      "2: adds r12, r12, #3\n"
      "beq 4f\n"
      "3: vldmia r0!, {s0}\n"
      "vldmia r1!, {s3}\n"
      "vldmia r2!, {s6}\n"
      "vldmia r3!, {s9}\n"
      MIDGE_EACH_PIXEL(MIDGE_ONE_INPUT)
      "subs r12, r12, #1\n"
      "bne 3b\n"
      "4: add r0, %[block], #32\n"
      "vstmia r0, {s16-s27}\n"
      : "+r"(r0), "+r"(r6)
      : [block] "r"(r10), [input] "r"(r11)
      : "r1", "r2", "r3", "r4", "r5", "r8", "r12", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7",
        "s8", "s9", "s10", "s11", "s12", "s13", "s14", "s15", "s16", "s17", "s18", "s19", "s20",
        "s21", "s22", "s23", "s24", "s25", "s26", "s27", "s28", "cc", "memory");
}
// clang-format on
#undef MIDGE_TWO_PRODUCTS
#undef MIDGE_FIRST_INPUT
#undef MIDGE_ONE_INPUT
#undef MIDGE_THREE_INPUTS
#undef MIDGE_EACH_PIXEL

#else

void AddRun(Block& block, const float* sums, uint32_t input, uint32_t filter) {
  for (uint32_t pixel = 0; pixel < block.pixels; ++pixel) {
    const float* inputs = block.inputs + input + pixel * block.input_step;
    for (uint32_t channel = 0; channel < kChannels; ++channel) {
      float sum = sums[pixel * kChannels + channel];
      // Without a floating-point unit, a repeated row is too dear to work out again.
      if (channel == 0 || block.weights[channel] != block.weights[channel - 1]) {
        const float* weights = block.weights[channel] + filter;
        for (uint32_t i = 0; i < block.run; ++i) sum += inputs[i] * weights[i];
      }
      block.sums[pixel * kChannels + channel] = sum;
    }
  }
}

#endif

MIDGE_NOINLINE void StoreSums(const Contraction& job, const float* sums, uint32_t pixels,
                              float* output, uint32_t channel, uint32_t channels) {
  const float min = job.params.min.real;
  const float max = job.params.max.real;
  const float* bias = job.bias != nullptr ? static_cast<const float*>(job.bias) + channel : kZeros;
  const uint32_t pitch = job.strip_step * job.params.channels;
  const auto store = [&](float* to, uint32_t i)
                         MIDGE_INLINE_LAMBDA { to[i] = Clamp(sums[i] + bias[i], min, max); };
  for (output += channel;; output += pitch, sums += kChannels) {
    store(output, 0);
    if (channels > 1) {
      store(output, 1);
      if (channels > 2) {
        store(output, 2);
        if (channels > 3) store(output, 3);
      }
    }
    if (--pixels == 0) return;
  }
}

// Computes up to `most` pixels of a strip, and returns how many.
MIDGE_NOINLINE uint32_t ComputeStrip(const Contraction& job, uint32_t first_pixel, uint32_t most) {
  const ContractionParams& params = job.params;
  Footprint footprint;
  FindFootprint(job, first_pixel, footprint);
  const uint32_t pixels = Min(most, footprint.strip);
  Block block;
  block.input_step = job.input_pixel_step;
  block.run = footprint.run;
  for (uint32_t done = 0; done < pixels; done += block.pixels) {
    block.pixels = Min(pixels - done, kFloatTile);
    float* output =
        static_cast<float*>(job.output) + (first_pixel + done * job.strip_step) * params.channels;
    for (uint32_t channel = job.first_channel, channels = 0; channel < job.end_channel;
         channel += channels) {
      const uint32_t group = channel / job.group_channels;
      channels = Min(Min((group + 1) * job.group_channels, job.end_channel) - channel, kChannels);
      block.inputs = static_cast<const float*>(job.input) + group * params.depth;
      const uint32_t row = params.filter_row;
      block.weights[0] = static_cast<const float*>(job.filter) + channel * row;
      block.weights[1] = block.weights[0] + (channels > 1 ? row : 0);
      block.weights[2] = block.weights[1] + (channels > 2 ? row : 0);
      block.weights[3] = block.weights[2] + (channels > 3 ? row : 0);
      const float* sums = kZeros;
      ForEachRun(job, footprint, [&](uint32_t input, uint32_t filter) {
        AddRun(block, sums, input, filter);
        sums = block.sums;
      });
      StoreSums(job, sums, block.pixels, output, channel, channels);
    }
    footprint.input += kFloatTile * job.input_pixel_step;
  }
  return pixels;
}

}  // namespace

Outcome ContractFloat32(Call& call) {
  const Contraction job(call);
  ForEachStrip(job, [&](uint32_t pixel, uint32_t most) { return ComputeStrip(job, pixel, most); });
  return Outcome::kDone;
}

}  // namespace midge::dsp
