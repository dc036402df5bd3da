#include "kernels/helium/product.h"

#include "kernels/fixed_point.h"
#include "kernels/helium/patches.h"

namespace midge::helium {

Outcome ForRowsInRange(const Call& call, uint32_t element_bytes, MultiplyRows multiply) {
  using namespace product_operand;
  const auto& params = call.params<ProductParams>();
  const auto* input = call.operand<const uint8_t>(kInput);
  const uint32_t begin = params.one_row != 0 ? 0 : call.begin;
  const uint32_t end = params.one_row != 0 ? 1 : call.end;
  if (params.tile == 0) {
    multiply(call, input + begin * params.depth * element_bytes, begin, end - begin);
    return Outcome::kDone;
  }
  auto* patches = call.operand<uint8_t>(kScratch);
  WindowRuns runs(*call.operand<const Window>(kWindow), input, params.pixel_bytes, begin);
  for (uint32_t first = begin; first < end; first += params.tile) {
    const uint32_t count = Min<uint32_t>(params.tile, end - first);
    GatherPatches(runs, count, params.input_zero_point, patches);
    multiply(call, patches, first, count);
  }
  return Outcome::kDone;
}

}  // namespace midge::helium
