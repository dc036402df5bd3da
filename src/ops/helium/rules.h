// The layers and kernels for which Helium has its own code. Set-up may evaluate a constant node on
// a core that lacks Helium, so every rule declines those.
#pragma once

#include "kernels/portable/binary_quantized.h"
#include "kernels/portable/depthwise.h"
#include "kernels/portable/pool.h"
#include "kernels/portable/reduce.h"
#include "ops/declining_rules.h"
#include "ops/helium/depthwise.h"
#include "ops/helium/products.h"

namespace midge::helium {

struct Rules : DecliningRules {
  using DecliningRules::Offer;
  using DecliningRules::Replace;

  static Packing Offer(Node& node, const Int8Layer& layer, const ConvInt8Params& params) {
    return OfferConv(node, layer, params);
  }
  static Packing Offer(Node& node, const Int8Layer& layer, const DenseInt8Params& params) {
    return OfferDense(node, layer, params);
  }
  static Packing Offer(Node& node, const ContractionDraft& draft) {
    return OfferFloat32(node, draft);
  }
  static Packing Offer(Node& node, const ContractionDraft& draft, const OutputScales& scales) {
    return OfferInt16x8(node, draft, scales);
  }
  static Packing Offer(Node& node, const IntegerDepthwise& layer) {
    return OfferDepthwiseInt8(node, layer);
  }
  static Packing Offer(Node& node, const IntegerDepthwise& layer,
                       Twin<portable::DepthwiseInt16> /*twin*/) {
    return OfferDepthwiseInt16(node, layer);
  }

  static NamedKernel Replace(const Node& node, Twin<portable::AddInt8> twin);
  static NamedKernel Replace(const Node& node, Twin<portable::AddInt16> twin);
  static NamedKernel Replace(const Node& node, Twin<portable::MulInt8> twin);
  static NamedKernel Replace(const Node& node, Twin<portable::AveragePoolInt8> twin);
  static NamedKernel Replace(const Node& node, Twin<portable::MaxPoolInt8> twin);
  static NamedKernel Replace(const Node& node, Twin<portable::QuantizedSumInt8> twin);
  static NamedKernel Replace(const Node& node, Twin<portable::DepthwiseFloat32> twin);
};

}  // namespace midge::helium
