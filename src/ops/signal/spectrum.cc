// From a frame of samples to its spectrum, and back.
#include "kernels/portable/spectrum.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/fft.h"
#include "ops/signal/signal_node.h"

namespace midge {
namespace {

using namespace signal_ops;
using portable::FftDirection;

using FillFftTable = void (*)(void*, uint32_t, FftDirection);

bool PrepareFft(Node& node, FftDirection direction, FillFftTable fill, NamedKernel kernel) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  uint32_t length = 0;
  MIDGE_TRY(node.RequireRank(input, 1, kMaxRank));
  MIDGE_TRY(signal.Read(kFftLength, portable::kMaxFftLength, length));
  const auto signed_length = static_cast<int32_t>(length);
  if (!portable::IsFftLength(length)) return node.Fail(Reason::kFftFactors, 0, signed_length);

  const uint32_t axis = input.rank() - 1;
  const uint32_t row = input.dim(axis);
  Dims shape(input.shape);
  if (direction == FftDirection::kInverse) {
    MIDGE_TRY(node.RequireSize(input, axis, length + 2));
    shape[axis] = signed_length;
  } else {
    if (row > length) return node.Fail(Reason::kFftInputTooLong, input, signed_length, shape[axis]);
    shape[axis] = signed_length + 2;
  }
  MIDGE_TRY(signal.Produce(shape));

  const uint32_t bytes = input.type == Type::kInt16 ? portable::FftTable<int16_t>::Bytes(length)
                                                    : portable::FftTable<int32_t>::Bytes(length);
  if (void* memory = node.NewTable<uint32_t>((bytes + 3) / 4, signal.memory)) {
    // The last word may be half padding, and a plan's bytes must not depend on the arena's.
    static_cast<uint32_t*>(memory)[(bytes - 1) / 4] = 0;
    fill(memory, length, direction);
  }
  const uint32_t element_bytes = input.element_bytes();
  const portable::FftParams params = {length, row, row * element_bytes,
                                      static_cast<uint32_t>(shape[axis]) * element_bytes};
  node.SetRange(input.count / row);
  return signal.Emit(kernel, params);
}

}  // namespace

bool PrepareRfftInt16(Node& node) {
  return PrepareFft(node, FftDirection::kForward, portable::FftTable<int16_t>::Fill,
                    MIDGE_KERNEL(portable::RfftInt16));
}

bool PrepareRfftInt32(Node& node) {
  return PrepareFft(node, FftDirection::kForward, portable::FftTable<int32_t>::Fill,
                    MIDGE_KERNEL(portable::RfftInt32));
}

bool PrepareRfftFloat32(Node& node) {
  return PrepareFft(node, FftDirection::kForward, portable::FftTable<float>::Fill,
                    MIDGE_KERNEL(portable::RfftFloat32));
}

bool PrepareIrfftInt16(Node& node) {
  return PrepareFft(node, FftDirection::kInverse, portable::FftTable<int16_t>::Fill,
                    MIDGE_KERNEL(portable::IrfftInt16));
}

bool PrepareIrfftInt32(Node& node) {
  return PrepareFft(node, FftDirection::kInverse, portable::FftTable<int32_t>::Fill,
                    MIDGE_KERNEL(portable::IrfftInt32));
}

bool PrepareIrfftFloat32(Node& node) {
  return PrepareFft(node, FftDirection::kInverse, portable::FftTable<float>::Fill,
                    MIDGE_KERNEL(portable::IrfftFloat32));
}

bool PrepareSignalWindow(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  const Tensor weights = node.input(1);
  MIDGE_TRY(signal.RequireVector(weights, Type::kInt16, 1));
  portable::SignalWindowParams params = {input.count / weights.count, weights.count, 0};
  if (params.rows * params.size != input.count) {
    return node.Fail(Reason::kNotWholeFrames, input, weights.shape[0],
                     static_cast<int32_t>(input.count));
  }
  MIDGE_TRY(signal.Read(kShift, 31, params.shift));
  MIDGE_TRY(signal.Produce(input.shape));
  node.AllowOverlap(signal.output, input, 0);
  return signal.Emit(MIDGE_KERNEL(portable::SignalWindow), params);
}

bool PrepareFftAutoScale(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  MIDGE_TRY(signal.ProduceVector(input.count));
  MIDGE_TRY(signal.ProduceSecond(Type::kInt32));
  node.AllowOverlap(signal.output, input, 0);
  return signal.Emit(MIDGE_KERNEL(portable::FftAutoScale),
                     portable::FftAutoScaleParams{input.count});
}

bool PrepareEnergy(Node& node) {
  SignalNode signal(node);
  const Tensor& input = signal.input;
  // As in TFLM, the output may have any length that holds the range.
  const uint32_t bins = input.count / 2;
  portable::EnergyParams params = {signal.output.rank() == 1 ? signal.output.count : bins, 0, 0};
  MIDGE_TRY(signal.Read(kEndIndex, Min(bins, params.bins), params.end));
  MIDGE_TRY(signal.Read(kStartIndex, params.end, params.start));
  MIDGE_TRY(signal.ProduceVector(params.bins));
  return signal.Emit(MIDGE_KERNEL(portable::Energy), params);
}

}  // namespace midge
