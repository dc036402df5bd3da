// Makes the empty firmware that code_bytes is counted from. It is never run.
#include "program.h"

namespace program {

midge_status SetUp(midge_config& /*config*/) { __builtin_trap(); }
midge_status Invoke() { __builtin_trap(); }
midge_tensor Input(size_t /*index*/) { __builtin_trap(); }

}  // namespace program
