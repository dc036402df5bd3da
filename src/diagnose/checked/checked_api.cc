#include "diagnose/checked/checker.h"
#include "diagnose/checked/map_builder.h"
#include "diagnose/checked/model_lines.h"
#include "diagnose/checked/trace.h"
#include "diagnose/checked/unwritten.h"
#include "midge/checked.h"

midge_status midge_setup_checked(midge_interpreter* interpreter, const midge_config* config) {
  return midge::SetupChecked(*interpreter, *config, {});
}

midge_damage midge_damage_of(const midge_interpreter* interpreter) {
  return midge::DamageOf(*interpreter);
}

size_t midge_describe_damage(const midge_interpreter* interpreter, char* text, size_t size) {
  return midge::DescribeDamageIn(*interpreter, midge::DamageOf(*interpreter), text, size);
}

midge_status midge_dump(const midge_interpreter* interpreter, midge_print_line print,
                        void* context) {
  using namespace midge;
  if (!IsReady(*interpreter)) return StatusOf(InvokeReason::kNotSetUp);
  // A compiled model has no file, but a dump of its own.
  if (interpreter->model_size_ == 0) return {MIDGE_MISUSE, 0, 0, -1, -1, -1, 0, 0};
  DumpPrinter printer(*interpreter, print, context);
  VisitModelLines(
      *interpreter,
      [](void* self, const DumpLine& line) { static_cast<DumpPrinter*>(self)->Print(line); },
      &printer);
  printer.PrintArena();
  return kOk;
}

midge_status midge_check_weights(midge_interpreter* interpreter, midge_weight_checks when) {
  return midge::CheckWeights(*interpreter, when);
}

midge_status midge_find_unwritten(midge_interpreter* interpreter) {
  return midge::FindUnwritten(*interpreter);
}

midge_status midge_trace(midge_interpreter* interpreter, midge_print_line print, void* context) {
  return midge::Trace(*interpreter, print, context);
}
