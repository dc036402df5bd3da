#pragma once

#include "analysis/model_facts.h"
#include "compiler/image.h"

namespace midge::host {

// Replaces what the interpreter's facts say of steps and memory. Nodes stay the original model's.
void DescribeImage(const Image& image, ModelFacts& facts);

}  // namespace midge::host
