// A checked int8 convolution or dense layer, ready for the choice of its kernel.
#pragma once

#include "ops/matrix/weights.h"

namespace midge {

struct Int8Layer {
  // An aggregate would be cleared by memset, which nothing else here links.
  MIDGE_INLINE Int8Layer(const Node& node, Ref unpacked)
      : input(node.input(0)), output(node.output(0)), filter(unpacked) {}
  Int8Layer(const Tensor& from, const Tensor& to, Ref weights, Ref biases,
            const OutputScales& factors)
      : input(from), output(to), filter(weights), bias(biases), scales(factors) {}

  Tensor input;
  Tensor output;
  Ref filter;  // Of int8, even where the model's is of int4.
  Ref bias = Ref::kAbsent;
  OutputScales scales;
};

}  // namespace midge
