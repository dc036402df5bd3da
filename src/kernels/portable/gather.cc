#include "kernels/portable/gather.h"

#include "kernels/portable/indices.h"
#include "kernels/portable/strided_copy.h"

namespace midge::portable {

Outcome Gather(Call& call) {
  const auto& params = call.params<GatherParams>();
  const auto* table = call.operand<const uint8_t>(0);
  const Indices indices = {call.operand<const int32_t>(1), params.index_bytes};
  auto* output = call.operand<uint8_t>(2);
  CopyAxis rows = {params.rows, params.slice_bytes, params.lookups * params.slice_bytes};
  for (uint32_t axis = 0; axis < params.depth; ++axis) {
    rows.from_stride *= static_cast<uint32_t>(params.sizes[axis]);
  }

  uint32_t position = 0;
  for (uint32_t batch = 0; batch < params.batches; ++batch) {
    for (uint32_t lookup = 0; lookup < params.lookups; ++lookup) {
      uint32_t slice = 0;
      for (uint32_t axis = 0; axis < params.depth; ++axis) {
        const int32_t size = params.sizes[axis], index = indices[position++];
        if (index < 0 || index >= size) return call.Fail(Outcome::kIndexOutOfRange, size, index);
        slice = slice * static_cast<uint32_t>(size) + static_cast<uint32_t>(index);
      }
      CopyRows(output + lookup * params.slice_bytes, table + slice * params.slice_bytes,
               params.slice_bytes, rows);
    }
    table += rows.count * rows.from_stride;
    output += rows.count * rows.to_stride;
  }
  return Outcome::kDone;
}

Outcome GatherScaled(Call& call) {
  const auto& params = call.params<GatherScaledParams>();
  const Indices indices = {call.operand<const int32_t>(1), params.index_bytes};
  auto* output = call.operand<float>(2);
  for (uint32_t lookup = 0; lookup < params.lookups; ++lookup) {
    const int32_t index = indices[lookup];
    if (index < 0 || index >= params.size) {
      return call.Fail(Outcome::kIndexOutOfRange, params.size, index);
    }
    const auto row = static_cast<uint32_t>(index);
    const int8_t* values = call.operand<const int8_t>(0) + row * params.width;
    const float scale = call.operand<const float>(3)[row * params.scale_step];
    for (uint32_t i = 0; i < params.width; ++i) *output++ = scale * static_cast<float>(values[i]);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
