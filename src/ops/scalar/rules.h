// The layers and kernels of the cores without SIMD. Their plans are the same; only the inner loops
// differ.
#pragma once

#include "kernels/portable/binary_quantized.h"
#include "kernels/portable/pool.h"
#include "kernels/scalar/add.h"
#include "kernels/scalar/pool.h"
#include "ops/declining_rules.h"

namespace midge::scalar {

struct Rules : DecliningRules {
  using DecliningRules::Offer;
  using DecliningRules::Replace;

  static Packing Offer(Node& node, const Int8Layer& layer, const ConvInt8Params& params);
  static Packing Offer(Node& node, const Int8Layer& layer, const DenseInt8Params& params);
  static Packing Offer(Node& node, const IntegerDepthwise& layer);

  static NamedKernel Replace(const Node& /*node*/, Twin<portable::AddInt8> /*twin*/) {
    return MIDGE_KERNEL(scalar::AddInt8);
  }
  static NamedKernel Replace(const Node& /*node*/, Twin<portable::AveragePoolInt8> /*twin*/) {
    return MIDGE_KERNEL(scalar::AveragePoolInt8);
  }
  static NamedKernel Replace(const Node& /*node*/, Twin<portable::MaxPoolInt8> /*twin*/) {
    return MIDGE_KERNEL(scalar::MaxPoolInt8);
  }
};

}  // namespace midge::scalar
