/* Each bounded_* function takes its deepest path when main() paints and runs it. */
#include <alloca.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "frames.h"

volatile int five = 5, sink;
volatile double real = 1e300;
volatile uint64_t wide = 0x123456789abcdef;
int (*volatile hook)(int);

FRAME(small, 40)
FRAME(medium, 200)
FRAME(large, 5000)

KEEP int bounded_large_frame(int n) { return large(n) + 1; }

KEEP int bounded_tail_call(int n) {
  sink = small(n);
  return medium(n);
}

KEEP int bounded_shrink_wrapped(int n) {
  if (n != 5) return 0;
  volatile int room[30];
  room[0] = n;
  return medium(room[0]) + room[0];
}

KEEP int bounded_switch(int n) {
  switch (n) {
    case 0:
      return small(1) + 3;
    case 1:
      return sink * 7;
    case 2:
      return small(n) * sink;
    case 3:
      return sink ^ 99;
    case 4:
      return small(sink) - 9;
    case 5:
      return medium(n) + 2;
    case 6:
      return sink << 3;
    case 7:
      return small(4) | 64;
    default:
      return 0;
  }
}

static int (*const kTable[])(int) = {small, small, small, small, medium, small};
KEEP int bounded_table(int n) { return kTable[n - 1](n) + 1; }

KEEP int apply(int (*function)(int), int n) { return function(n) + 1; }
KEEP int bounded_argument(int n) { return apply(medium, n) + apply(small, n); }

KEEP int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  const int first = va_arg(list, int);
  va_end(list);
  return medium(first) + count;
}
KEEP int bounded_varargs(int n) { return sum(n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) + 1; }

KEEP int bounded_library(int n) {
  sink = (int)(wide / (uint64_t)n) + (int)(real / n - sin(real));
  return sink;
}

KEEP int bounded_aligned(int n) {
  _Alignas(64) volatile int room[4];
  room[0] = n;
  return medium((int)(uintptr_t)room) + room[0];
}

KEEP int recursive(int n) { return n < 2 ? medium(n) : recursive(n - 1) * recursive(sink & 1) + 1; }
KEEP int with_hook(int n) { return hook(n) + 1; }
KEEP int with_alloca(int n) { return small((int)(uintptr_t)alloca(n)) + 1; }
KEEP int with_array(int n) {
  volatile char room[n];
  room[0] = 1;
  return room[0];
}

KEEP void* pvPortMalloc(size_t bytes) { return (void*)(uintptr_t)small((int)bytes); }
KEEP int midge_invoke(int n) { return (pvPortMalloc(n) != NULL) + with_alloca(n); }

KEEP void SysTick_Handler(void) { sink = medium(five) + 1; }
KEEP void other_handler(void) { sink = small(five) + 1; }
