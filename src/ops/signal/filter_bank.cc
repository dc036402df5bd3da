// From a spectrum's energies to mel features.
#include "kernels/portable/filter_bank.h"

#include "kernels/portable/audio_math.h"
#include "ops/signal/signal_node.h"

namespace midge {

using namespace signal_ops;

bool PrepareFilterBank(Node& node) {
  constexpr uint32_t kTables = 5;
  SignalNode signal(node);
  const Tensor& input = signal.input;
  const Tensor weights = node.input(1);
  portable::FilterBankParams params = {0, input.count, weights.count};
  MIDGE_TRY(signal.Read(kNumChannels, kMaxOffset, params.channels));

  const int16_t* data[kTables];
  bool constant = true;
  for (uint32_t i = 0; i < kTables; ++i) {
    const Tensor table = node.input(i + 1);
    MIDGE_TRY(
        signal.RequireVector(table, Type::kInt16, i < 2 ? weights.count : params.channels + 1));
    data[i] = node.data<int16_t>(table);
    constant = constant && data[i] != nullptr;
  }
  portable::StrayIndex stray;
  if (constant && FindStrayIndex(params, {data[0], data[1], data[2], data[3], data[4]}, stray)) {
    return node.Fail(stray.is_bin ? Reason::kBandOutsideSpectrum : Reason::kBandOutsideWeights,
                     stray.is_bin ? input : weights, static_cast<int32_t>(stray.band), stray.index);
  }

  return signal.ProduceVector(params.channels) &&
         signal.Emit(MIDGE_KERNEL(portable::FilterBank), params);
}

bool PrepareFilterBankSquareRoot(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  const Tensor shift = node.input(1);
  MIDGE_TRY(node.RequireType(shift, Type::kInt32) && node.RequireCount(shift, 1));
  MIDGE_TRY(signal.ProduceVector(input.count));
  return signal.Emit(MIDGE_KERNEL(portable::FilterBankSquareRoot),
                     portable::FilterBankSquareRootParams{input.count});
}

bool PrepareFilterBankLog(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  portable::FilterBankLogParams params = {input.count, 0, 0};
  MIDGE_TRY(signal.Read(kInputCorrectionBits, 31, params.input_shift));
  MIDGE_TRY(signal.Read(kOutputScale, INT32_MAX, params.output_scale));
  MIDGE_TRY(signal.ProduceVector(input.count));
  return signal.Emit(MIDGE_KERNEL(portable::FilterBankLog), params);
}

bool PrepareSpectralSubtraction(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  portable::SpectralSubtractionParams params;
  MIDGE_TRY(signal.Read(kNumChannels, INT32_MAX, params.channels));
  MIDGE_TRY(signal.Read(kSmoothing, INT32_MAX, params.smoothing[0].signal_share));
  MIDGE_TRY(signal.Read(kOneMinusSmoothing, INT32_MAX, params.smoothing[0].noise_share));
  MIDGE_TRY(signal.Read(kAlternateSmoothing, INT32_MAX, params.smoothing[1].signal_share));
  MIDGE_TRY(signal.Read(kAlternateOneMinusSmoothing, INT32_MAX, params.smoothing[1].noise_share));
  MIDGE_TRY(signal.Read(kMinSignalRemaining, INT32_MAX, params.least_share));
  MIDGE_TRY(signal.Read(kSpectralSubtractionBits, 63, params.share_bits));
  MIDGE_TRY(signal.Read(kSmoothingBits, 31, params.noise_bits));
  MIDGE_TRY(signal.Read(kClamping, INT32_MAX, params.clamps_noise));
  MIDGE_TRY(node.RequireCount(input, params.channels));
  MIDGE_TRY(signal.ProduceVector(input.count));
  MIDGE_TRY(signal.ProduceSecond(Type::kUint32, input.shape));
  signal.KeepState(4 * params.channels);
  return signal.Emit(MIDGE_KERNEL(portable::SpectralSubtraction), params);
}

bool PreparePcan(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  const Tensor noise = node.input(1);
  const Tensor curve = node.input(2);
  portable::PcanParams params = {input.count, 0};
  MIDGE_TRY(signal.RequireVector(noise, Type::kUint32, input.count));
  MIDGE_TRY(signal.RequireVector(curve, Type::kInt16, portable::kGainCurveSize));
  MIDGE_TRY(signal.Read(kSnrShift, 63, params.snr_shift));
  MIDGE_TRY(signal.ProduceVector(input.count));
  return signal.Emit(MIDGE_KERNEL(portable::Pcan), params);
}

}  // namespace midge
