// Turns a node's options table into the struct of builtin_op_data.h.
#pragma once

#include <stddef.h>

#include "model/model.h"

namespace midge::tflm {

// Fills `data`, unless it is null, and returns its size: 0 if the operator has no struct.
size_t ParseBuiltinData(Model& model, Table node, int32_t code, void* data);

}  // namespace midge::tflm
