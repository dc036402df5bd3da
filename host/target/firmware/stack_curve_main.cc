// Prints the stack that the set-up, a plain invoke, and each step of an observed one use.
#include "board.h"
#include "diagnose/stack_paint.h"
#include "metered.h"
#include "program.h"

namespace {

midge_config config;
midge_stack below_main;

bool BeforeStep(void* /*context*/, const midge_step* /*step*/) {
  midge_stack_paint(&below_main);
  return true;
}

void ReportDepth(const char* key) { metered::Report(key, midge_stack_used(&below_main)); }

void AfterStep(void* /*context*/, const midge_step* step) {
  ReportDepth("depth");
  metered::Report("step", static_cast<uint32_t>(step->index));
}

}  // namespace

int main() {
  metered::Configure(config);
  below_main.limit = board_stack_limit;
  below_main.bytes = static_cast<size_t>(board::StackPointer() - board_stack_limit) * 4;

  midge_stack_paint(&below_main);
  metered::Require(program::SetUp(config));
  ReportDepth("set_up");
  metered::FillInputs();
  midge_stack_paint(&below_main);
  metered::Require(program::Invoke());
  ReportDepth("invoke");

  // From the same state, so that it takes the same path.
  metered::Require(program::SetUp(config));
  metered::FillInputs();
  metered::Require(program::InvokeObserved({BeforeStep, AfterStep, nullptr}));
  return 0;
}
