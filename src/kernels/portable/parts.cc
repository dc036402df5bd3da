#include "kernels/portable/parts.h"

#include "kernels/portable/strided_copy.h"

namespace midge::portable {

Outcome CopyParts(Call& call) {
  const auto& params = call.params<PartsParams>();
  uint8_t* whole = call.operand<uint8_t>(0) + params.offset;
  for (uint32_t i = 0; i < params.count; ++i) {
    auto* part = call.operand<uint8_t>(i + 1);
    const uint32_t width = params.widths[i];
    if (params.splits != 0) {
      CopyRows(part, whole, width, {params.rows, params.row_bytes, width});
    } else {
      CopyRows(whole, part, width, {params.rows, width, params.row_bytes});
    }
    whole += width;
  }
  return Outcome::kDone;
}

Outcome JoinVarying(Call& call) {
  const auto& params = call.params<VaryingJoinParams>();
  const PartsParams& parts = params.parts;
  uint32_t offset = 0;
  for (uint32_t i = 0; i < parts.count; ++i) {
    const auto* part = call.operand<const uint8_t>(i + 1);
    uint32_t width = parts.widths[i];
    if (width == VaryingJoinParams::kVaryingWidth) {
      const auto* sizes = call.operand<const int32_t>(i + 1);
      for (uint32_t axis = 0; axis < params.rank; ++axis) {
        if (axis != params.axis && sizes[axis] != params.sizes[axis]) {
          return call.Fail(Outcome::kSizeMismatch, params.sizes[axis], sizes[axis]);
        }
      }
      width = static_cast<uint32_t>(sizes[params.axis]) * params.axis_stride;
      part += kVaryingHeaderBytes;
    }
    if (offset + width <= parts.row_bytes) {
      CopyRows(call.operand<uint8_t>(0) + offset, part, width,
               {parts.rows, width, parts.row_bytes});
    }
    offset += width;
  }
  if (offset == parts.row_bytes) return Outcome::kDone;
  return call.Fail(Outcome::kSizeMismatch, params.sizes[params.axis],
                   static_cast<int32_t>(offset / params.axis_stride));
}

Outcome RemapColumns(Call& call) {
  const auto& params = call.params<RemapColumnsParams>();
  const auto* table = call.operand<const uint8_t>(1);
  for (uint32_t row = 0; row < params.rows; ++row) {
    uint8_t* bytes = call.operand<uint8_t>(0) + row * params.row_bytes + params.offset;
    for (uint32_t i = 0; i < params.width; ++i) bytes[i] = table[bytes[i]];
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
