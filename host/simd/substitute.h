#pragma once

#include <vector>

#include "analysis/model_facts.h"
#include "midge/midge.h"

namespace midge::host {

// Swaps portable kernels for their vector twins in an interpreter that is set up, and in the
// record of its steps.
void UseSimdKernels(midge_interpreter& interpreter, std::vector<StepFacts>& steps);

}  // namespace midge::host
