// From a spectrum's energies to mel features.
#include "kernels/portable/filter_bank.h"

#include "kernels/portable/audio_math.h"
#include "ops/signal/checks.h"

namespace midge {
namespace {

using namespace signal_ops;

bool RequireTable(Node& node, const Tensor& table, uint32_t least) {
  MIDGE_TRY(RequireVector(node, table, Type::kInt16));
  return table.count >= least || node.Fail(Reason::kSignalTableTooShort, table,
                                           static_cast<int32_t>(least), table.shape[0]);
}

// For operators that give one result for each channel.
bool ProduceChannels(Node& node, const Tensor& input, Tensor& output) {
  return node.RequireRank(input, 1) && node.Produce(output, input.shape);
}

}  // namespace

bool PrepareFilterBank(Node& node) {
  constexpr uint32_t kTables = 5;
  const Tensor input = node.input(0);
  const Tensor weights = node.input(1);
  Tensor output = node.output(0);
  portable::FilterBankParams params = {0, input.count, weights.count};
  MIDGE_TRY(node.RequireRank(input, 1));
  MIDGE_TRY(Read(node, kNumChannels, kMaxOffset, params.channels));

  Ref operands[kTables + 2] = {input};
  const int16_t* data[kTables];
  bool constant = true;
  for (uint32_t i = 0; i < kTables; ++i) {
    const Tensor table = node.input(i + 1);
    MIDGE_TRY(RequireTable(node, table, i < 2 ? weights.count : params.channels + 1));
    operands[i + 1] = table;
    data[i] = node.data<int16_t>(table);
    constant = constant && data[i] != nullptr;
  }
  portable::StrayIndex stray;
  if (constant && FindStrayIndex(params, {data[0], data[1], data[2], data[3], data[4]}, stray)) {
    return node.Fail(stray.is_bin ? Reason::kBandOutsideSpectrum : Reason::kBandOutsideWeights,
                     stray.is_bin ? input : weights, static_cast<int32_t>(stray.band), stray.index);
  }

  Dims shape;
  shape.Append(static_cast<int32_t>(params.channels));
  MIDGE_TRY(node.Produce(output, shape));
  operands[kTables + 1] = output;
  return node.EmitStep(MIDGE_KERNEL(portable::FilterBank), &params, operands,
                       {sizeof params, kTables + 2});
}

bool PrepareFilterBankSquareRoot(Node& node) {
  const Tensor input = node.input(0);
  const Tensor shift = node.input(1);
  Tensor output = node.output(0);
  MIDGE_TRY(node.RequireType(shift, Type::kInt32) && node.RequireCount(shift, 1));
  MIDGE_TRY(ProduceChannels(node, input, output));
  return node.Emit(MIDGE_KERNEL(portable::FilterBankSquareRoot),
                   portable::FilterBankSquareRootParams{input.count}, input, shift, output);
}

bool PrepareFilterBankLog(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::FilterBankLogParams params = {input.count, 0, 0};
  MIDGE_TRY(Read(node, kInputCorrectionBits, 31, params.input_shift));
  MIDGE_TRY(Read(node, kOutputScale, INT32_MAX, params.output_scale));
  MIDGE_TRY(ProduceChannels(node, input, output));
  return node.Emit(MIDGE_KERNEL(portable::FilterBankLog), params, input, output);
}

bool PrepareSpectralSubtraction(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  Tensor estimate = node.output(1);
  portable::SpectralSubtractionParams params;
  MIDGE_TRY(Read(node, kNumChannels, INT32_MAX, params.channels));
  MIDGE_TRY(Read(node, kSmoothing, INT32_MAX, params.smoothing[0].signal_share));
  MIDGE_TRY(Read(node, kOneMinusSmoothing, INT32_MAX, params.smoothing[0].noise_share));
  MIDGE_TRY(Read(node, kAlternateSmoothing, INT32_MAX, params.smoothing[1].signal_share));
  MIDGE_TRY(Read(node, kAlternateOneMinusSmoothing, INT32_MAX, params.smoothing[1].noise_share));
  MIDGE_TRY(Read(node, kMinSignalRemaining, INT32_MAX, params.least_share));
  MIDGE_TRY(Read(node, kSpectralSubtractionBits, 63, params.share_bits));
  MIDGE_TRY(Read(node, kSmoothingBits, 31, params.noise_bits));
  MIDGE_TRY(Read(node, kClamping, INT32_MAX, params.clamps_noise));
  MIDGE_TRY(node.RequireCount(input, params.channels));
  MIDGE_TRY(ProduceChannels(node, input, output));
  MIDGE_TRY(ProduceExtra(node, estimate, Type::kUint32, input.shape));
  return node.Emit(MIDGE_KERNEL(portable::SpectralSubtraction), params, input,
                   node.State(4 * params.channels), output, estimate);
}

bool PreparePcan(Node& node) {
  const Tensor input = node.input(0);
  const Tensor noise = node.input(1);
  const Tensor curve = node.input(2);
  Tensor output = node.output(0);
  portable::PcanParams params = {input.count, 0};
  MIDGE_TRY(RequireVector(node, noise, Type::kUint32) && node.RequireCount(noise, input.count));
  MIDGE_TRY(RequireTable(node, curve, portable::kGainCurveSize));
  MIDGE_TRY(Read(node, kSnrShift, 63, params.snr_shift));
  MIDGE_TRY(ProduceChannels(node, input, output));
  return node.Emit(MIDGE_KERNEL(portable::Pcan), params, input, noise, curve, output);
}

}  // namespace midge
