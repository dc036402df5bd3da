// A firmware that commits one fault in each boot. main.cc has the list of them, and each way to run
// a model has a file that defines the functions of `model`.
#pragma once

#include "midge/types.h"

namespace zoo {

// What the operator Culprit can reach.
struct Reach {
  midge_span output;
  midge_span scratch;
};

// The kernels of the model's two custom operators. Keeper trusts what it keeps as an index.
void RunCulprit(const Reach& reach);
void RunKeeper(uint32_t* kept, float* output);

namespace model {

size_t ArenaBytes();
midge_status SetUp(midge_span arena, bool checked);
midge_status Attach(midge_monitor* monitor);
midge_model Get();
midge_status Invoke();
void DescribeDamage(char* text, size_t size);

}  // namespace model
}  // namespace zoo
