// Which integer depthwise convolutions Helium takes, and with what kernel, scratch and overlap.
#pragma once

#include "ops/declining_rules.h"

namespace midge::helium {

Packing OfferDepthwiseInt8(Node& node, const IntegerDepthwise& layer);
Packing OfferDepthwiseInt16(Node& node, const IntegerDepthwise& layer);

}  // namespace midge::helium
