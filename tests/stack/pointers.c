/* Each deep_* function can reach large(), by a way that the code shows. Each open_* has no bound.
 */
#include <string.h>

#include "frames.h"

typedef int (*Function)(int);
volatile int sink;

FRAME(small, 40)
FRAME(large, 1000)
FRAME(huge, 70000)

static const Function kBefore[] = {small, small}, kTable[] = {small, large, small};
static const struct {
  const char* name;
  Function run;
} kCommands[] = {{"a", small}, {"b", large}, {"c", small}};

KEEP int deep_shifted_index(int n) { return kBefore[n](n) + kTable[n - 2](n); }

KEEP int deep_command(const char* name) {
  for (size_t i = 0; i < sizeof kCommands / sizeof *kCommands; ++i) {
    if (strcmp(kCommands[i].name, name) == 0) return kCommands[i].run(1) + 1;
  }
  return 0;
}

KEEP int deep_choice(int n) {
  const Function chosen = n != 0 ? small : large;
  sink = chosen(n);
  return chosen(n);
}

KEEP int deep_computed_goto(int n) {
  static void* const kLabels[] = {&&first, &&second};
  goto* kLabels[n];
first:
  return small(n) + 1;
second:
  return large(n) + 2;
}

KEEP int repeat(Function function, int n) {
  for (; n != 0; --n, function = large) sink = function(n);
  return 0;
}
KEEP int deep_reassigned(int n) { return repeat(small, n) + 1; }

KEEP _Noreturn void spin(void) {
  for (;;) sink = large(1);
}
KEEP int deep_without_return(int n) {
  if (n != 0) spin();
  return 0;
}

int absent(int) __attribute__((weak));
KEEP int deep_past_a_weak_call(int n) { return (absent != NULL ? absent(n) : 0) + large(n); }

Function changeable[] = {small, small};
KEEP void change(Function* function) { *function = large; }
KEEP int open_table(int n) { return changeable[n](n) + 1; }
KEEP int open_tail_call(int n) { return changeable[0](n); }

KEEP int open_changed_by_callee(int n) {
  Function function = small;
  change(&function);
  return function(n) + 1;
}

KEEP int apply(Function function, int n) { return function(n) + 1; }
KEEP int open_second_argument(int n) { return apply(small, n) + apply(changeable[0], n); }

int open_odd(int n);
KEEP int open_even(int n) { return n != 0 ? open_odd(n - 1) * sink : 1; }
KEEP int open_odd(int n) { return n != 0 ? open_even(n - 1) * sink : 0; }

KEEP int open_alloca_in_a_loop(int n) {
  while (n-- != 0) sink = small((int)__builtin_alloca(16));
  return 1;
}

int main(void) {
  for (;;) sink = huge(sink);
}
