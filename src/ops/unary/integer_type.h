// Names a tensor's type to the kernels that take any integer.
#pragma once

#include "kernels/portable/integers.h"
#include "model/types.h"

namespace midge {

portable::Integer IntegerOf(Type type);

}  // namespace midge
