// Prints the painted stack of each function in shapes.c and shapes.S that can be run.
#include "board.h"

// clang-format off
#define SHAPES(X) \
  X(bounded_large_frame) X(bounded_tail_call) X(bounded_shrink_wrapped) X(bounded_switch) \
  X(bounded_table) X(bounded_argument) X(bounded_varargs) X(bounded_library) \
  X(bounded_aligned) X(bounded_fall_through) X(bounded_by_register) X(bounded_branches) \
  X(recursive) X(with_hook)
// clang-format on

#define DECLARE(name) int name(int);
extern "C" {
SHAPES(DECLARE)
DECLARE(medium)
extern int (*volatile hook)(int);
}

namespace {

void Measure(const char* name, int (*shape)(int)) {
  constexpr uint32_t kPaint = 0xAAAAAAAA;
  uint32_t* const top = board::StackPointer();
  for (volatile uint32_t* at = board_stack_limit; at < top; ++at) *at = kPaint;
  shape(5);
  const volatile uint32_t* deepest = board_stack_limit;
  while (deepest < top && *deepest == kPaint) ++deepest;
  board::Print(name);
  board::Print(" ");
  board::PrintNumber(static_cast<uint32_t>(top - deepest) * 4);
  board::Print("\n");
}

}  // namespace

int main() {
  hook = medium;
#define MEASURE(name) Measure(#name, name);
  SHAPES(MEASURE)
  return 0;
}
