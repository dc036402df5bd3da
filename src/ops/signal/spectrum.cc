// From a frame of samples to its spectrum, and back.
#include "kernels/portable/spectrum.h"

#include "kernels/portable/fft.h"
#include "ops/signal/checks.h"

namespace midge {
namespace {

using namespace signal_ops;
using portable::FftDirection;

using FillFftTable = void (*)(void*, uint32_t, FftDirection);

bool PrepareFft(Node& node, FftDirection direction, FillFftTable fill, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  uint32_t length = 0;
  MIDGE_TRY(node.RequireRank(input, 1, kMaxRank));
  MIDGE_TRY(Read(node, kFftLength, portable::kMaxFftLength, length));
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
  MIDGE_TRY(node.Produce(output, shape));

  const uint32_t bytes = input.type == Type::kInt16 ? portable::FftTable<int16_t>::Bytes(length)
                                                    : portable::FftTable<int32_t>::Bytes(length);
  Ref table = Ref::kAbsent;
  if (void* memory = node.NewTable<uint32_t>((bytes + 3) / 4, table)) {
    // The last word may be half padding, and a plan's bytes must not depend on the arena's.
    static_cast<uint32_t*>(memory)[(bytes - 1) / 4] = 0;
    fill(memory, length, direction);
  }
  const uint32_t element_bytes = input.element_bytes();
  const portable::FftParams params = {length, row, row * element_bytes,
                                      static_cast<uint32_t>(shape[axis]) * element_bytes};
  node.SetRange(input.count / row);
  return node.Emit(kernel, params, input, table, output);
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
  const Tensor input = node.input(0);
  const Tensor weights = node.input(1);
  Tensor output = node.output(0);
  MIDGE_TRY(RequireVector(node, weights, Type::kInt16));
  portable::SignalWindowParams params = {input.count / weights.count, weights.count, 0};
  if (params.rows * params.size != input.count) {
    return node.Fail(Reason::kNotWholeFrames, input, weights.shape[0],
                     static_cast<int32_t>(input.count));
  }
  MIDGE_TRY(Read(node, kShift, 31, params.shift));
  MIDGE_TRY(node.Produce(output, input.shape));
  node.AllowOverlap(output, input, 0);
  return node.Emit(MIDGE_KERNEL(portable::SignalWindow), params, input, weights, output);
}

bool PrepareFftAutoScale(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  Tensor shift = node.output(1);
  MIDGE_TRY(node.RequireRank(input, 1));
  MIDGE_TRY(node.Produce(output, input.shape));
  MIDGE_TRY(ProduceExtra(node, shift, Type::kInt32, Shape()));
  node.AllowOverlap(output, input, 0);
  return node.Emit(MIDGE_KERNEL(portable::FftAutoScale), portable::FftAutoScaleParams{input.count},
                   input, output, shift);
}

bool PrepareEnergy(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  portable::EnergyParams params = {input.count / 2, 0, 0};
  MIDGE_TRY(node.RequireRank(input, 1));
  MIDGE_TRY(Read(node, kEndIndex, params.bins, params.end));
  MIDGE_TRY(Read(node, kStartIndex, params.end, params.start));
  Dims shape(input.shape);
  shape[0] /= 2;
  MIDGE_TRY(node.Produce(output, shape));
  return node.Emit(MIDGE_KERNEL(portable::Energy), params, input, output);
}

}  // namespace midge
