// What a MicroInterpreter adds to TFLM's for slices, monitors and the service.
#include "model_access.h"
#include "runtime/monitored_run.h"
#include "session.h"

namespace tflite {
namespace {

MicroInterpreter& InterpreterOf(const void* instance) {
  return *static_cast<MicroInterpreter*>(const_cast<void*>(instance));
}

}  // namespace

midge_status MicroInterpreter::WhyUnusable() const {
  return Usable() ? midge::kOk : midge::StatusOf(midge::InvokeReason::kNotSetUp);
}

midge_status MicroInterpreter::InvokeFor(midge_run& run, uint32_t cycles) {
  const midge_status status = WhyUnusable();
  return status.code == MIDGE_OK ? midge::InvokeFor(session_.interpreter, run, cycles) : status;
}

midge_status MicroInterpreter::Cancel(midge_run& run) {
  return midge::Cancel(session_.interpreter, run);
}

midge_status MicroInterpreter::Attach(midge_monitor* monitor) {
  const midge_status status = WhyUnusable();
  if (status.code != MIDGE_OK) return status;
  // Two callers at once would put back each other's size.
  if (!midge::TryEnter(session_.allocating)) return midge::StatusOf(midge::InvokeReason::kBusy);
  const midge::LeaveOnReturn leave(session_.allocating);
  // This API gives no length. Converters write backwards, and the first operator code early on, so
  // a monitor that reads the model is told of the part up to that.
  uint32_t& size = session_.interpreter.model_size_;
  const uint32_t longest = size;
  if (longest != 0) {
    midge::Model model = midge::tflm::OpenModel(session_.model);
    size = static_cast<uint32_t>(model.At(model.codes, 0));
  }
  const midge_status attached = midge::AttachMonitor(session_.interpreter, *monitor);
  size = longest;
  return attached;
}

midge_model MicroInterpreter::AsModel() {
  static constexpr midge_model_calls kCalls = {
      [](void* instance, midge_run* run, uint32_t cycles) {
        return InterpreterOf(instance).InvokeFor(*run, cycles);
      },
      [](void* instance, midge_run* run) { return InterpreterOf(instance).Cancel(*run); },
      [](void* instance) {
        MicroInterpreter& self = InterpreterOf(instance);
        const midge_status status = self.WhyUnusable();
        return status.code == MIDGE_OK ? midge::tflm::ResetAll(self.session_) : status;
      },
      [](const void* instance, size_t index) {
        return midge::PortOf(InterpreterOf(instance).session_.interpreter, false, index);
      },
      [](const void* instance, size_t index) {
        return midge::PortOf(InterpreterOf(instance).session_.interpreter, true, index);
      },
      [](const void* instance) {
        return midge::LayoutOf(InterpreterOf(instance).session_.interpreter);
      }};
  return {&kCalls, this};
}

}  // namespace tflite
