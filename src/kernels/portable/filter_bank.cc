#include "kernels/portable/filter_bank.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/audio_math.h"
#include "kernels/signal_operands.h"

namespace midge::portable {

using namespace signal_operand;

bool FindStrayIndex(const FilterBankParams& params, const FilterBankTables& tables,
                    StrayIndex& stray) {
  for (uint32_t band = 0; band <= params.channels; ++band) {
    const int32_t bin = tables.first_bins[band];
    const int32_t weight = tables.first_weights[band];
    const int32_t width = tables.widths[band];
    if (width <= 0) continue;
    stray = {false, weight < 0 ? weight : weight + width - 1, band};
    if (static_cast<uint32_t>(stray.index) >= params.weight_count) return true;
    stray = {true, bin, band};
    if (bin < 0) return true;
    for (int32_t i = Max<int32_t>(static_cast<int32_t>(params.bins) - bin, 0); i < width; ++i) {
      stray.index = bin + i;
      if (tables.rising[weight + i] != 0 || tables.falling[weight + i] != 0) return true;
    }
  }
  return false;
}

Outcome FilterBank(Call& call) {
  const auto& params = call.params<FilterBankParams>();
  const auto* input = call.operand<const uint32_t>(kInput);
  const auto table = [&](uint32_t index) {
    return call.operand<const int16_t>(kSecondInput + index);
  };
  const FilterBankTables tables = {table(0), table(1), table(2), table(3), table(4)};
  auto* output = call.operand<uint64_t>(kOutput);
  // The tables need not be constants.
  if (StrayIndex stray; FindStrayIndex(params, tables, stray)) {
    const uint32_t count = stray.is_bin ? params.bins : params.weight_count;
    return call.Fail(Outcome::kIndexOutOfRange, static_cast<int32_t>(count), stray.index);
  }
  uint64_t falling = 0;
  for (uint32_t band = 0; band <= params.channels; ++band) {
    uint64_t sum = falling;
    falling = 0;
    int32_t bin = tables.first_bins[band];
    const int32_t end = Min<int32_t>(bin + tables.widths[band], static_cast<int32_t>(params.bins));
    for (int32_t weight = tables.first_weights[band]; bin < end; ++bin, ++weight) {
      sum += static_cast<uint64_t>(tables.rising[weight]) * input[bin];
      falling += static_cast<uint64_t>(tables.falling[weight]) * input[bin];
    }
    if (band != 0) *output++ = sum;
  }
  return Outcome::kDone;
}

Outcome FilterBankSquareRoot(Call& call) {
  const auto* input = call.operand<const uint64_t>(kInput);
  const int32_t shift = *call.operand<const int32_t>(kSecondInput);
  auto* output = call.operand<uint32_t>(kOutput);
  if (shift < 0) return call.Fail(Outcome::kOutOfDomain, 0, shift);
  for (uint32_t left = call.params<FilterBankSquareRootParams>().channels; left != 0; --left) {
    *output++ = shift < 32 ? RoundedSquareRoot(*input++) >> shift : 0;
  }
  return Outcome::kDone;
}

Outcome FilterBankLog(Call& call) {
  const auto& params = call.params<FilterBankLogParams>();
  const auto* input = call.operand<const uint32_t>(kInput);
  auto* output = call.operand<int16_t>(kOutput);
  for (uint32_t i = 0; i < params.channels; ++i) {
    const uint32_t value = input[i] << params.input_shift;
    const uint32_t log = value > 1 ? ScaledLog(value, params.output_scale) : 0;
    output[i] = static_cast<int16_t>(Min<uint32_t>(log, INT16_MAX));
  }
  return Outcome::kDone;
}

Outcome SpectralSubtraction(Call& call) {
  const auto& params = call.params<SpectralSubtractionParams>();
  const auto* input = call.operand<const uint32_t>(kInput);
  auto* estimate = call.operand<uint32_t>(kMemory);
  auto* output = call.operand<uint32_t>(kOutput);
  auto* estimate_output = call.operand<uint32_t>(kSecondOutput);
  for (uint32_t i = 0; i < params.channels; ++i) {
    const auto& smoothing = params.smoothing[i % 2];
    const uint32_t signal = input[i] << params.noise_bits;
    const uint64_t blend =
        uint64_t{signal} * smoothing.signal_share + uint64_t{estimate[i]} * smoothing.noise_share;
    const auto noise = static_cast<uint32_t>(blend >> params.share_bits);
    const auto least =
        static_cast<uint32_t>(uint64_t{input[i]} * params.least_share >> params.share_bits);
    const uint32_t removed = Min(noise, signal);
    estimate_output[i] = estimate[i] = params.clamps_noise != 0 ? removed : noise;
    output[i] = Max((signal - removed) >> params.noise_bits, least);
  }
  return Outcome::kDone;
}

Outcome Pcan(Call& call) {
  const auto& params = call.params<PcanParams>();
  const auto* input = call.operand<const uint32_t>(kInput);
  const auto* noise = call.operand<const uint32_t>(kSecondInput);
  const auto* curve = call.operand<const int16_t>(kSecondInput + 1);
  auto* output = call.operand<uint32_t>(kOutput);
  for (uint32_t i = 0; i < params.channels; ++i) {
    output[i] = NormalizeAmplitude(input[i], noise[i], curve, params.snr_shift);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
