// MEAN and SUM of int8, a word at a time. Params and operands are the portable kernel's.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/reduce.h"

namespace midge::dsp {

// Whether the reduced axes are neighbours, and the input's last group fills a word.
inline bool SumsByWords(const portable::ReduceParams& params) {
  const portable::Extent& reduced = params.reduced.groups[0];
  return params.reduced.Count() == reduced.size && reduced.size > 1 &&
         (reduced.stride == 1 ? reduced.size : reduced.stride) >= 4;
}

Outcome QuantizedSumInt8(Call& call);

}  // namespace midge::dsp
