// PAD, PADV2 and MIRROR_PAD.
#include "kernels/portable/pad.h"

#include "kernels/portable/box.h"
#include "ops/layout/fill.h"
#include "ops/layout/move.h"

namespace midge {
namespace {

bool ShapeOfPadded(Move& pad, const Tensor& margins) {
  MIDGE_TRY(RequireConstantIndices(pad.node, margins, 2 * pad.rank()));
  for (uint32_t axis = 0; axis < pad.rank(); ++axis) {
    int32_t margin = 0;
    MIDGE_TRY(ReadMargins(pad.node, margins, axis, margin));
    pad.shape[axis] = SizeOf(int64_t{pad.shape[axis]} + margin);
  }
  return true;
}

// Produces the output, and plans the copy of the input into it.
MIDGE_NOINLINE bool PlaceInput(Move& pad, portable::StridedCopy& copy) {
  const Tensor margins = pad.node.input(1);
  MIDGE_TRY(ShapeOfPadded(pad, margins) && pad.Produce());
  uint32_t stride = pad.element_bytes;
  for (uint32_t axis = pad.rank(); axis-- != 0;) {
    copy.to_offset += static_cast<uint32_t>(pad.node.IntegerAt(margins, 2 * axis)) * stride;
    copy.Add(pad.input.dim(axis), pad.Stride(axis), stride);
    stride *= static_cast<uint32_t>(pad.shape[axis]);
  }
  return true;
}

}  // namespace

bool PreparePad(Node& node) {
  Move pad(node, 0);
  portable::PadParams params = {0, ZeroPattern(pad.output),
                                portable::StridedCopy(pad.element_bytes)};
  const portable::StridedCopy& copy = params.copy;
  MIDGE_TRY(PlaceInput(pad, params.copy));

  const Tensor value = node.input(2);
  if (value.present()) {
    MIDGE_TRY(node.RequireType(value, pad.input.type) && node.RequireCount(value, 1));
    if (value.type == Type::kInt8 &&
        (value.scale != pad.output.scale || value.zero_point != pad.output.zero_point)) {
      return node.Fail(Reason::kQuantizationDiffers, value);
    }
  }
  if (value.present() && !PatternOf(node, value, params.pattern)) {
    return EmitFillFrom(node, pad.output, value) &&
           EmitStridedCopy(node, MIDGE_KERNEL(portable::CopyStrided), copy, pad.input, pad.output);
  }
  params.output_bytes = pad.output.bytes();
  node.AllowOverlap(pad.output, pad.input, params.output_bytes - pad.input.bytes());
  const Ref operands[] = {pad.input, pad.output};
  const auto bytes = sizeof params - sizeof copy + copy.stored_bytes();
  return node.EmitStep(MIDGE_KERNEL(portable::Pad), &params, operands,
                       {static_cast<uint16_t>(bytes), 2});
}

bool PrepareMirrorPad(Node& node) {
  enum : uint8_t { kMode };
  enum : uint8_t { kReflect, kSymmetric };
  Move pad(node, 0);
  const Tensor margins = node.input(1);
  const auto mode = node.Option<int8_t>(kMode);
  if (mode != kReflect && mode != kSymmetric) return node.Fail(Reason::kMirrorMode, 0, mode);
  const uint32_t skip = mode == kReflect ? 1 : 0;
  MIDGE_TRY(RequireIndices(node, margins, 2 * pad.rank()));
  MIDGE_TRY(margins.constant() ? ShapeOfPadded(pad, margins) : pad.TakeStoredShape());
  for (uint32_t i = 0; margins.constant() && i < margins.count; ++i) {
    const auto reach = static_cast<int32_t>(pad.input.dim(i / 2) - skip);
    const int32_t margin = node.IntegerAt(margins, i);
    if (margin > reach)
      return node.FailOnAxis(Reason::kMarginTooWide, margins, i / 2, reach, margin);
  }
  return pad.Produce() &&
         pad.EmitBox(MIDGE_KERNEL(portable::MirrorPad), Move::kOutputIsOuter, skip, 1);
}

}  // namespace midge
