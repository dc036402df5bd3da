// A checked int8 convolution or dense layer, ready for the choice of its kernel.
#pragma once

#include "ops/matrix/weights.h"

namespace midge {

struct Int8Layer {
  MIDGE_INLINE Int8Layer(const Node& node, Ref unpacked)
      : input(node.input(0)), output(node.output(0)), filter(unpacked) {}

  Tensor input;
  Tensor output;
  Ref filter;  // Of int8, even where the model's is of int4.
  Ref bias = Ref::kAbsent;
  OutputScales scales;
};

}  // namespace midge
