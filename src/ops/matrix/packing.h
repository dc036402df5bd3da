// The rules and layouts of a compiled model's convolutions and dense layers on the DSP extension.
#pragma once

#include "ops/declining_rules.h"
#include "ops/matrix/int8_layer.h"

namespace midge {

#if defined(MIDGE_HOST_TOOLS)
// The scales must FitFastScales.
Packing PackConv(Node& node, const Int8Layer& layer, const ConvInt8Params& params);
Packing PackDense(Node& node, const Int8Layer& layer, const DenseInt8Params& params);

// PackConv's first choice.
Packing PackWinograd(Node& node, const Int8Layer& layer, const ConvInt8Params& params);

inline uint32_t BlockCount(uint32_t block_units, uint32_t units) {
  return (units + block_units - 1) / block_units;
}

// The first unit of a block; the last block ends at the last unit.
inline uint32_t FirstUnit(uint32_t block, uint32_t block_units, uint32_t units) {
  return Min(block * block_units, units - block_units);
}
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
