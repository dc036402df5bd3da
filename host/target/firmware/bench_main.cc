// Measures a model as an application runs it. Region 0 is the set-up, and region 1 one invoke.
#include "board.h"
#include "metered.h"
#include "program.h"

namespace {

constexpr uint32_t kPaint = 0xAAAAAAAA;

// Outside main()'s frame, which `midge stack` counts and the painted figure does not.
struct Result {
  static void* operator new(size_t /*bytes*/, Result* place) { return place; }
  static void operator delete(void* /*object*/, Result* /*place*/) {}

  midge_status status;
} result;

midge_config config;
uint32_t* top;

// These two are functions so that main() has no registers to save for them.
__attribute__((noinline)) void ConfigureAndPaint(uint32_t* mains_pointer) {
  metered::Configure(config);
  top = mains_pointer;
  const uint32_t* const end = board::StackPointer();
  for (volatile uint32_t* at = board_stack_limit; at < end; ++at) *at = kPaint;
}

__attribute__((noinline)) void ReportStack() {
  const volatile uint32_t* deepest = board_stack_limit;
  while (deepest < top && *deepest == kPaint) ++deepest;
  metered::Report("stack_bytes", static_cast<uint32_t>(top - deepest) * sizeof *top);
}

}  // namespace

int main() {
  ConfigureAndPaint(board::StackPointer());

  meter_begin();
  new (&result) Result{program::SetUp(config)};
  meter_end();
  metered::Require(result.status);
  metered::FillInputs();

  meter_begin();
  new (&result) Result{program::Invoke()};
  meter_end();
  metered::Require(result.status);

  ReportStack();
  return 0;
}
