// Operators that cut, delay and join streams of samples.
#include "kernels/portable/stream.h"

#include "ops/signal/checks.h"

namespace midge {
namespace {

using namespace signal_ops;

// The most samples of history in one node, which keeps its state's size within 28 bits.
constexpr uint32_t kMaxHistory = 1U << 24;

bool PrepareOverlapAdd(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  MIDGE_TRY(node.RequireRank(input, 2, kMaxRank));
  const uint32_t axis = input.rank() - 2;
  portable::OverlapAddParams params = {Product(input.shape, 0, axis), input.dim(axis),
                                       input.dim(axis + 1), 0};
  MIDGE_TRY(Read(node, kFrameStep, params.size, params.step));
  Dims shape(input.shape);
  --shape.rank;
  shape[axis] = static_cast<int32_t>(params.frames * params.step);
  MIDGE_TRY(node.Produce(output, shape));
  const Ref state = node.State(params.rows * params.size * input.element_bytes());
  return node.Emit(kernel, params, input, state, output);
}

}  // namespace

bool PrepareOverlapAddInt16(Node& node) {
  return PrepareOverlapAdd(node, MIDGE_KERNEL(portable::OverlapAddInt16));
}

bool PrepareOverlapAddFloat32(Node& node) {
  return PrepareOverlapAdd(node, MIDGE_KERNEL(portable::OverlapAddFloat32));
}

bool PrepareDelay(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  const uint32_t samples = input.last_dim();
  portable::DelayParams params = {input.count / samples, samples, 0};
  MIDGE_TRY(Read(node, kDelayLength, kMaxHistory / params.rows, params.delay));
  MIDGE_TRY(node.Produce(output, input.shape));
  return node.Emit(MIDGE_KERNEL(portable::Delay), params, input,
                   node.State(2 * params.rows * params.delay), output);
}

bool PrepareFramer(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  Tensor valid = node.output(1);
  MIDGE_TRY(node.RequireRank(input, 1, kMaxRank - 1));
  const uint32_t samples = input.last_dim();
  portable::FramerParams params;
  params.rows = input.count / samples;
  uint32_t prefill = 0;
  MIDGE_TRY(Read(node, kFrameSize, kMaxHistory / params.rows, params.size));
  MIDGE_TRY(Read(node, kFrameStep, kMaxHistory / params.rows, params.step));
  MIDGE_TRY(Read(node, kPrefill, INT32_MAX, prefill));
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
  MIDGE_TRY(node.Produce(output, shape));
  MIDGE_TRY(ProduceExtra(node, valid, Type::kBool, Shape()));
  return node.Emit(MIDGE_KERNEL(portable::Framer), params, input,
                   node.State(4 + 2 * params.rows * params.history), output, valid);
}

bool PrepareStacker(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  Tensor valid = node.output(1);
  uint32_t channels = 0;
  uint32_t left = 0;
  uint32_t right = 0;
  uint32_t step = 0;
  MIDGE_TRY(node.RequireRank(input, 1));
  MIDGE_TRY(Read(node, kNumChannels, kMaxHistory, channels) && node.RequireCount(input, channels));
  MIDGE_TRY(Read(node, kStackerLeftContext, kMaxHistory / channels - 1, left));
  MIDGE_TRY(Read(node, kStackerRightContext, kMaxHistory / channels - 1 - left, right));
  const uint32_t frames = left + 1 + right;
  MIDGE_TRY(Read(node, kStackerStep, frames, step));

  Dims shape;
  shape.Append(static_cast<int32_t>(frames * channels));
  MIDGE_TRY(node.Produce(output, shape));
  MIDGE_TRY(ProduceExtra(node, valid, Type::kBool, Shape()));
  const portable::StackerParams params = {2 * channels, 2 * channels * frames, right + 1, step};
  return node.Emit(MIDGE_KERNEL(portable::Stacker), params, input,
                   node.State(4 + 2 * params.stack_bytes), output, valid);
}

}  // namespace midge
