// Operators that cut, delay and join streams of samples.
#include "kernels/portable/stream.h"

#include "ops/signal/signal_node.h"

namespace midge {
namespace {

using namespace signal_ops;

// The most samples of history in one node, which keeps its state's size within 28 bits.
constexpr uint32_t kMaxHistory = 1U << 24;

bool PrepareOverlapAdd(Node& node, NamedKernel kernel) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  MIDGE_TRY(node.RequireRank(input, 2, kMaxRank));
  const uint32_t axis = input.rank() - 2;
  portable::OverlapAddParams params = {Product(input.shape, 0, axis), input.dim(axis),
                                       input.dim(axis + 1), 0};
  MIDGE_TRY(signal.Read(kFrameStep, params.size, params.step));
  Dims shape(input.shape);
  --shape.rank;
  shape[axis] = static_cast<int32_t>(params.frames * params.step);
  MIDGE_TRY(signal.Produce(shape));
  signal.KeepState(params.rows * params.size * input.element_bytes());
  return signal.Emit(kernel, params);
}

}  // namespace

bool PrepareOverlapAddInt16(Node& node) {
  return PrepareOverlapAdd(node, MIDGE_KERNEL(portable::OverlapAddInt16));
}

bool PrepareOverlapAddFloat32(Node& node) {
  return PrepareOverlapAdd(node, MIDGE_KERNEL(portable::OverlapAddFloat32));
}

bool PrepareDelay(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  const uint32_t samples = input.last_dim();
  portable::DelayParams params = {input.count / samples, samples, 0};
  MIDGE_TRY(signal.Read(kDelayLength, kMaxHistory / params.rows, params.delay));
  MIDGE_TRY(signal.Produce(input.shape));
  signal.KeepState(2 * params.rows * params.delay);
  return signal.Emit(MIDGE_KERNEL(portable::Delay), params);
}

bool PrepareFramer(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  MIDGE_TRY(node.RequireRank(input, 1, kMaxRank - 1));
  const uint32_t samples = input.last_dim();
  portable::FramerParams params;
  params.rows = input.count / samples;
  uint32_t prefill = 0;
  MIDGE_TRY(signal.Read(kFrameSize, kMaxHistory / params.rows, params.size));
  MIDGE_TRY(signal.Read(kFrameStep, kMaxHistory / params.rows, params.step));
  MIDGE_TRY(signal.Read(kPrefill, INT32_MAX, prefill));
  const auto size = static_cast<int32_t>(params.size);
  const auto step = static_cast<int32_t>(params.step);
  params.frames = samples / params.step;
  if (params.frames * params.step != samples) {
    return node.Fail(Reason::kNotWholeFrames, input, step, static_cast<int32_t>(samples));
  }
  if (prefill != 0 && size < step) return node.Fail(Reason::kPrefillWithGaps, step, size);
  // Without zeros to start from, the first frame begins at the first sample, and so waits for the
  // step that completes it.
  params.silent_frames = prefill != 0 ? 0 : (params.size - 1) / params.step;
  params.history = prefill != 0 ? params.size : (params.silent_frames + 1) * params.step;

  Dims shape(input.shape);
  shape[shape.rank - 1] = static_cast<int32_t>(params.frames);
  shape.Append(size);
  MIDGE_TRY(signal.Produce(shape));
  MIDGE_TRY(signal.ProduceSecond(Type::kBool));
  signal.KeepState(4 + 2 * params.rows * params.history);
  return signal.Emit(MIDGE_KERNEL(portable::Framer), params);
}

bool PrepareStacker(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  uint32_t channels = 0;
  uint32_t left = 0;
  uint32_t right = 0;
  uint32_t step = 0;
  MIDGE_TRY(signal.Read(kNumChannels, kMaxHistory, channels) && node.RequireCount(input, channels));
  MIDGE_TRY(signal.Read(kStackerLeftContext, kMaxHistory / channels - 1, left));
  MIDGE_TRY(signal.Read(kStackerRightContext, kMaxHistory / channels - 1 - left, right));
  const uint32_t frames = left + 1 + right;
  MIDGE_TRY(signal.Read(kStackerStep, frames, step));

  MIDGE_TRY(signal.ProduceVector(frames * channels));
  MIDGE_TRY(signal.ProduceSecond(Type::kBool));
  const portable::StackerParams params = {2 * channels, 2 * channels * frames, right + 1, step};
  signal.KeepState(4 + 2 * params.stack_bytes);
  return signal.Emit(MIDGE_KERNEL(portable::Stacker), params);
}

}  // namespace midge
