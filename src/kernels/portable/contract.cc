#include "kernels/portable/contract.h"

#include "kernels/portable/wide_math.h"

namespace midge::portable {
namespace {

// Calls finish(footprint, pixel, channel, sum) for each output. A Sum of uint32_t wraps.
template <typename Input, typename Weight, typename Sum, typename Finish>
MIDGE_INLINE Outcome Contract(const Contraction& job, Finish finish) {
  const ContractionParams& params = job.params;
  const int32_t input_zero = params.input_zero_point;
  const int32_t filter_zero = params.filter_zero_point;
  for (uint32_t pixel = job.first_pixel; pixel < job.end_pixel; ++pixel) {
    Footprint footprint;
    FindFootprint(job, pixel, footprint);
    for (uint32_t channel = job.first_channel; channel < job.end_channel; ++channel) {
      const uint32_t group = params.groups == 1 ? 0 : channel / job.group_channels;
      const auto* inputs = static_cast<const Input*>(job.input) + group * params.depth;
      const auto* weights = static_cast<const Weight*>(job.filter) + channel * params.filter_row;
      Sum sum = 0;
      ForEachRun(job, footprint, [&](uint32_t input, uint32_t filter) {
        const Input* x = inputs + input;
        const Weight* w = weights + filter;
        for (const Input* end = x + footprint.run; x != end; ++x, ++w) {
          if constexpr (sizeof(Input) == sizeof(float)) {
            sum += *x * *w;
          } else {
            sum += static_cast<Sum>((*x - input_zero) * (*w - filter_zero));
          }
        }
      });
      finish(footprint, pixel, channel, sum);
    }
  }
  return Outcome::kDone;
}

template <typename Input, typename Weight, typename Sum>
MIDGE_INLINE Outcome ContractIntegers(const Call& call) {
  const Contraction job(call);
  return Contract<Input, Weight, Sum>(
      job, [&](const Footprint& /*footprint*/, uint32_t pixel, uint32_t channel, Sum sum) {
        StoreInteger(job, pixel, channel, sum, ChannelScale<Scale>(job, channel));
      });
}

void StoreFloat(const Contraction& job, uint32_t pixel, uint32_t channel, float sum) {
  const ContractionParams& params = job.params;
  static_cast<float*>(job.output)[pixel * params.channels + channel] = FinishFloat(
      sum, static_cast<const float*>(job.bias), channel, params.min.real, params.max.real);
}

}  // namespace

void StoreInteger(const Contraction& job, uint32_t pixel, uint32_t channel, int64_t sum,
                  const Scale& scale) {
  const ContractionParams& params = job.params;
  const auto total = static_cast<int64_t>(static_cast<uint64_t>(sum) +
                                          static_cast<uint64_t>(IntegerBias(job, channel)));
  const int32_t scaled = params.sums != Sums::kNarrow
                             ? RequantizeWide(total, scale)
                             : Requantize(static_cast<int32_t>(total), scale);
  const int32_t value =
      Clamp(WrappingAdd(scaled, params.output_zero_point), params.min.integer, params.max.integer);
  const uint32_t index = pixel * params.channels + channel;
  if (params.output_bytes == 2) {
    static_cast<int16_t*>(job.output)[index] = static_cast<int16_t>(value);
  } else {
    static_cast<uint8_t*>(job.output)[index] = static_cast<uint8_t>(value);
  }
}

Outcome ContractFloat32(Call& call) {
  const Contraction job(call);
  return Contract<float, float, float>(
      job, [&](const Footprint& /*footprint*/, uint32_t pixel, uint32_t channel, float sum) {
        StoreFloat(job, pixel, channel, sum);
      });
}

Outcome ContractInt8(Call& call) { return ContractIntegers<int8_t, int8_t, uint32_t>(call); }
Outcome ContractUint8(Call& call) { return ContractIntegers<uint8_t, uint8_t, uint32_t>(call); }
Outcome ContractInt16x8(Call& call) { return ContractIntegers<int16_t, int8_t, int64_t>(call); }
Outcome ContractInt16(Call& call) { return ContractIntegers<int16_t, int16_t, int64_t>(call); }

Outcome ContractHybrid(Call& call) {
  const Contraction job(call);
  return Contract<int16_t, int8_t, int64_t>(
      job, [&](const Footprint& footprint, uint32_t pixel, uint32_t channel, int64_t sum) {
        const float scale = ChannelScale<float>(job, channel);
        StoreFloat(job, pixel, channel, FloatOf(sum) * scale * InputScale(job, footprint));
      });
}

}  // namespace midge::portable
