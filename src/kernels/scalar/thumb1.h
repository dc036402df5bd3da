// What the Thumb-1 inner loops share. Each is a naked function, and none touches r9.
#pragma once

#include "kernels/compiler.h"

#if MIDGE_HAS_THUMB1 && defined(__GNUC__) && !defined(MIDGE_NO_ASM) && !defined(__ARM_BIG_ENDIAN)
#define MIDGE_THUMB1_ASM 1
#else
#define MIDGE_THUMB1_ASM 0
#endif

// Frees every register but r9, and leaves the arguments in r0 to r3.
#define MIDGE_THUMB1_ENTER \
  ".syntax unified\n"      \
  "push {r4-r7, lr}\n"     \
  "mov r4, r8\n"           \
  "mov r5, r10\n"          \
  "mov r6, r11\n"          \
  "push {r4-r6}\n"

#define MIDGE_THUMB1_RETURN \
  "pop {r4-r6}\n"           \
  "mov r8, r4\n"            \
  "mov r10, r5\n"           \
  "mov r11, r6\n"           \
  "pop {r4-r7, pc}\n"
