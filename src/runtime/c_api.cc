#include "midge/midge.h"
#include "runtime/interpreter.h"
#include "runtime/monitored_run.h"

midge_status midge_reset(midge_interpreter* interpreter) { return midge::Reset(*interpreter); }

midge_status midge_invoke(midge_interpreter* interpreter) { return midge::Invoke(*interpreter); }

midge_status midge_invoke_observed(midge_interpreter* interpreter, const midge_observer* observer) {
  return midge::InvokeObserved(*interpreter, observer);
}

midge_status midge_invoke_for(midge_interpreter* interpreter, midge_run* run, uint32_t cycles) {
  return midge::InvokeFor(*interpreter, *run, cycles);
}

midge_status midge_cancel(midge_interpreter* interpreter, midge_run* run) {
  return midge::Cancel(*interpreter, *run);
}

midge_status midge_attach(midge_interpreter* interpreter, midge_monitor* monitor) {
  return midge::AttachMonitor(*interpreter, *monitor);
}

midge_model midge_model_of(midge_interpreter* interpreter) {
  return {&midge::kModelCalls, interpreter};
}

midge_layout midge_layout_of(const midge_interpreter* interpreter) {
  return midge::LayoutOf(*interpreter);
}

size_t midge_input_count(const midge_interpreter* interpreter) {
  return midge::IsReady(*interpreter) ? midge::PlanOf(*interpreter).input_count : 0;
}

size_t midge_output_count(const midge_interpreter* interpreter) {
  return midge::IsReady(*interpreter) ? midge::PlanOf(*interpreter).output_count : 0;
}

midge_tensor midge_input(const midge_interpreter* interpreter, size_t index) {
  return midge::PortOf(*interpreter, false, index);
}

midge_tensor midge_output(const midge_interpreter* interpreter, size_t index) {
  return midge::PortOf(*interpreter, true, index);
}

midge_status midge_bind_input(midge_interpreter* interpreter, size_t index, const void* buffer,
                              size_t size) {
  return midge::Bind(*interpreter, false, index, const_cast<void*>(buffer), size);
}

midge_status midge_bind_output(midge_interpreter* interpreter, size_t index, void* buffer,
                               size_t size) {
  return midge::Bind(*interpreter, true, index, buffer, size);
}

size_t midge_arena_used(const midge_interpreter* interpreter) {
  return midge::IsReady(*interpreter) ? midge::PlanOf(*interpreter).arena_bytes : 0;
}
