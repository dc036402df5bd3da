// L2_NORMALIZATION version 2, written for Midge's own API.
#pragma once

#include "l2_kernel.h"
#include "midge/custom.hpp"

struct L2Normalize {
  static constexpr midge::OperatorId kId = midge::Replacing(midge::builtin::L2_NORMALIZATION, 2, 2);

  bool Prepare(midge::Preparation& node) const { return node.RequireSameShape(0, 0); }

  void Invoke(midge::Input<float> x, midge::Output<float> y) const {
    NormalizeRows(x.begin(), y.begin(), x.size(), x.last_dim());
  }
};
