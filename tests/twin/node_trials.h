// Runs each node again and again away from the arena, in the least friendly ways that the kernels'
// contract allows, and stops the program unless every trial gives the same bytes:
// - every buffer lies between guards, at a random one of its allowed alignments;
// - outputs and scratch start as noise;
// - ranged steps are split at random;
// - the output overlaps an input as tightly as its prepare function allowed.
#pragma once

#include "runtime/interpreter.h"
#include "twin/recording.h"

namespace twin {

// Invokes an interpreter that was set up with `recording` and without overlap.
midge_status InvokeWithTrials(midge_interpreter& interpreter, const Recording& recording,
                              Random& random);

}  // namespace twin
