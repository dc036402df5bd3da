// Measures a model as an application runs it. Region 0 is the set-up, and region 1 one invoke.
#include "board.h"
#include "metered.h"
#include "program.h"

namespace {

constexpr uint32_t kPaint = 0xAAAAAAAA;

midge_config config;

}  // namespace

int main() {
  metered::Configure(config);
  uint32_t* const top = board::StackPointer();
  for (volatile uint32_t* at = board_stack_limit; at < top; ++at) *at = kPaint;

  meter_begin();
  const midge_status set_up = program::SetUp(config);
  meter_end();
  metered::Require(set_up);
  metered::FillInputs();

  meter_begin();
  const midge_status invoked = program::Invoke();
  meter_end();
  metered::Require(invoked);

  const volatile uint32_t* deepest = board_stack_limit;
  while (deepest < top && *deepest == kPaint) ++deepest;
  metered::Report("stack_bytes", static_cast<uint32_t>(top - deepest) * sizeof *top);
  return 0;
}
