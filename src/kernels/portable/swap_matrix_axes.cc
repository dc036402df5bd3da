#include "kernels/portable/swap_matrix_axes.h"

namespace midge::portable {
namespace {

template <typename T>
MIDGE_INLINE void Swap(SwapMatrixAxesParams params, const void* source, void* destination) {
  const auto* from = static_cast<const T*>(source);
  auto* to = static_cast<T*>(destination);
  const uint32_t size = params.rows * params.columns;
  for (; params.matrices != 0; --params.matrices, from += size) {
    for (uint32_t column = 0; column < params.columns; ++column) {
      uint32_t index = column;
      do {
        *to++ = from[index];
        index += params.columns;
      } while (index < size);
    }
  }
}

}  // namespace

void SwapAxesOf(const SwapMatrixAxesParams& params, const void* from, void* to) {
  if (params.element_bytes == 1) return Swap<int8_t>(params, from, to);
  if (params.element_bytes == 2) return Swap<int16_t>(params, from, to);
  Swap<float>(params, from, to);
}

Outcome SwapMatrixAxes(Call& call) {
  SwapAxesOf(call.params<SwapMatrixAxesParams>(), call.operand<void>(0), call.operand<void>(1));
  return Outcome::kDone;
}

}  // namespace midge::portable
