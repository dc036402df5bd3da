// The rules and layouts of a compiled model's convolutions and dense layers on the DSP extension.
#pragma once

#include "ops/matrix/int8_layer.h"

namespace midge {

// What came of offering a layer to the packed kernels.
enum class Packing : uint8_t { kDeclined, kEmitted, kFailed };

#if defined(MIDGE_HOST_TOOLS)
// The scales must FitFastScales.
Packing PackConv(Node& node, const Int8Layer& layer, const ConvInt8Params& params);
Packing PackDense(Node& node, const Int8Layer& layer, const DenseInt8Params& params);
#else
template <typename Params>
constexpr Packing PackConv(Node&, const Int8Layer&, const Params&) {
  return Packing::kDeclined;
}
template <typename Params>
constexpr Packing PackDense(Node&, const Int8Layer&, const Params&) {
  return Packing::kDeclined;
}
#endif

}  // namespace midge
