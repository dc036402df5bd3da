#include "kernels/dsp/contract_int16.h"

#include "kernels/dsp/simd.h"
#include "kernels/portable/contract.h"

namespace midge::dsp {
namespace {

// Adds the products of `x` with `w`, and with the row `apart` bytes after that.
MIDGE_INLINE void AddTwoRows(const int16_t* x, const int16_t* w, uint32_t apart, uint32_t depth,
                             int64_t& first, int64_t& second) {
#if MIDGE_DSP_ASM
  int32_t input, weight;
  // clang-format off
#define MIDGE_PRODUCTS(load, bytes, multiply)                    \
  load " %[weight], [%[w], %[apart]]\n"                          \
  load " %[input], [%[x]], #" bytes "\n"                         \
  load " r12, [%[w]], #" bytes "\n"                              \
  multiply " %Q[second], %R[second], %[input], %[weight]\n"      \
  multiply " %Q[first], %R[first], %[input], r12\n"
  __asm__(
      "subs %[depth], #4\n"
      "blo 2f\n"
      "1:\n" MIDGE_PRODUCTS("ldr", "4", "smlald") MIDGE_PRODUCTS("ldr", "4", "smlald")
      "subs %[depth], #4\n"
      "bhs 1b\n"
      "2: lsls %[depth], %[depth], #31\n"
      "bcc 3f\n"
      MIDGE_PRODUCTS("ldr", "4", "smlald")
      "3: bpl 4f\n"
      MIDGE_PRODUCTS("ldrh", "2", "smlalbb")
      "4:\n"
      : [first] "+&r"(first), [second] "+&r"(second), [x] "+&r"(x), [w] "+&r"(w),
        [depth] "+&r"(depth), [input] "=&r"(input), [weight] "=&r"(weight), [apart] "+&r"(apart)
      :
      : "r12", "cc", "memory");
#undef MIDGE_PRODUCTS
  // clang-format on
#else
  for (; depth >= 2; depth -= 2, x += 2, w += 2) {
    first = Smlald(LoadWord(x), LoadWord(w), first);
    second = Smlald(LoadWord(x), LoadWord(w + apart / 2), second);
  }
  if (depth == 0) return;
  first += int64_t{*x} * *w;
  second += int64_t{*x} * w[apart / 2];
#endif
}

// RequantizeWide, with what depends only on the scale worked out once.
class WideScale {
 public:
  explicit WideScale(Scale scale)
      : multiplier_(portable::WideMultiplier(scale)),
        bits_(Bits(15 - scale.shift)),
        half_(uint64_t{1} << (bits_ - 1)) {}

  [[nodiscard]] MIDGE_INLINE int16_t Apply(int64_t sum) const {
    const uint64_t product = static_cast<uint64_t>(sum) * multiplier_ + half_;
    const int32_t high = HighWord(product);
    const int32_t scaled =
        bits_ >= 32 ? high >> (bits_ - 32)
                    : Signed(static_cast<uint32_t>(product) >> bits_ | Bits(high) << (32 - bits_));
    return static_cast<int16_t>(Ssat16(scaled));
  }

 private:
  uint32_t multiplier_;
  uint32_t bits_;
  uint64_t half_;
};

// Where the number of channels is odd, the last is worked out twice.
MIDGE_NOINLINE void ComputeRow(const int16_t* x, const int16_t* w, uint32_t depth, int16_t* output,
                               uint32_t channels, const WideScale& scale) {
  for (;; channels -= 2, output += 2, w += 2 * depth) {
    const uint32_t next = channels > 1 ? 1 : 0;
    int64_t first = 0;
    int64_t second = 0;
    AddTwoRows(x, w, next * depth * 2, depth, first, second);
    output[0] = scale.Apply(first);
    output[next] = scale.Apply(second);
    if (channels <= 2) return;
  }
}

}  // namespace

Outcome ContractInt16(Call& call) {
  const Contraction job(call);
  const WideScale scale(portable::ChannelScale<Scale>(job, 0));
  const uint32_t depth = job.params.depth;
  for (uint32_t pixel = job.first_pixel; pixel < job.end_pixel; ++pixel) {
    Footprint footprint;
    FindFootprint(job, pixel, footprint);
    ComputeRow(
        static_cast<const int16_t*>(job.input) + footprint.input,
        static_cast<const int16_t*>(job.filter) + footprint.filter + job.first_channel * depth,
        depth, static_cast<int16_t*>(job.output) + pixel * job.params.channels + job.first_channel,
        job.end_channel - job.first_channel, scale);
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
