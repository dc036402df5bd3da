// Which convolutions and dense layers Helium takes, and with what kernel, scratch and overlap.
#pragma once

#include "ops/declining_rules.h"

namespace midge {

struct ContractionDraft;
class OutputScales;

namespace helium {

// It takes every layer of one group, four units and kMinPairDepth whose scales FitFastScales,
// unless its input is constant.
Packing OfferConv(Node& node, const Int8Layer& layer, const ConvInt8Params& params);
Packing OfferDense(Node& node, const Int8Layer& layer, const DenseInt8Params& params);
Packing OfferFloat32(Node& node, const ContractionDraft& draft);
Packing OfferInt16x8(Node& node, const ContractionDraft& draft, const OutputScales& scales);

}  // namespace helium
}  // namespace midge
