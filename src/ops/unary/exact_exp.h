// An exp for tables of integers, which must not depend on the core or its libm.
#pragma once

namespace midge {

// The float nearest to e^x. It works in integers, to about 2^-50.
float ExactExp(float x);

}  // namespace midge
