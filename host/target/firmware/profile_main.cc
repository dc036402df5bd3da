// Makes each step of one invoke a region, and prints which step it was.
#include "metered.h"
#include "program.h"

namespace {

bool BeforeStep(void* /*context*/, const midge_step* /*step*/) {
  meter_begin();
  return true;
}

void AfterStep(void* /*context*/, const midge_step* step) {
  meter_end();
  metered::Report("step", static_cast<uint32_t>(step->index));
}

midge_config config;

}  // namespace

int main() {
  metered::Configure(config);
  metered::Require(program::SetUp(config));
  metered::FillInputs();
  metered::Require(program::InvokeObserved({BeforeStep, AfterStep, nullptr}));
  return 0;
}
