// GELU, over a choice of exp. Nothing in it fuses, so an exact exp gives the same bits everywhere.
#pragma once

namespace midge::portable {

float Gelu(float x, bool approximate, float (*exp)(float));

}  // namespace midge::portable
