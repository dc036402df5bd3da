#include "program.h"

// Generated for each set of operators.
midge_resolver LinkedOperators();

namespace program {
namespace {

midge_interpreter interpreter;

}  // namespace

// checked_program.cc replaces it.
__attribute__((weak)) midge_status SetUp(midge_config& config) {
  config.resolver = LinkedOperators();
  return midge_setup(&interpreter, &config);
}

midge_status Invoke() { return midge_invoke(&interpreter); }

midge_status InvokeObserved(const midge_observer& observer) {
  return midge_invoke_observed(&interpreter, &observer);
}

midge_model Model() { return midge_model_of(&interpreter); }

midge_tensor Input(size_t index) { return midge_input(&interpreter, index); }
midge_tensor Output(size_t index) { return midge_output(&interpreter, index); }

}  // namespace program
