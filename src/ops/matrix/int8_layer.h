// A checked int8 convolution or dense layer, ready for the choice of its kernel.
#pragma once

#include "ops/matrix/weights.h"

namespace midge {

struct Int8Layer {
  Tensor input;
  Tensor output;
  Ref filter;  // Of int8, even where the model's is of int4.
  Ref bias;
  OutputScales scales;
};

}  // namespace midge
