/* Puts arenas, weights and hot code in sections that the snippets in midge/ld/ send to a chip's
 * special memories. With no snippet, each stays where it would have been. */
#ifndef MIDGE_PLACEMENT_H_
#define MIDGE_PLACEMENT_H_

#include <stdint.h>

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

/* Before a definition: static MIDGE_FAST_RAM uint8_t arena[16384]; Each aligns to 16 bytes. */
#define MIDGE_IN_SECTION(name) __attribute__((section(name), aligned(16)))
#define MIDGE_FAST_RAM MIDGE_IN_SECTION(".bss.midge_fast")
#define MIDGE_SLOW_RAM MIDGE_IN_SECTION(".bss.midge_slow")
#define MIDGE_WEIGHTS MIDGE_IN_SECTION(".rodata.midge_weights")

/* For a kernel of your own. Midge's tuned kernels go there by their names. */
#define MIDGE_HOT_CODE __attribute__((section(".text.midge_hot"), noinline))

#ifdef __cplusplus
extern "C" {
#endif

extern uint32_t midge_hot_code_start[], midge_hot_code_end[];
extern const uint32_t midge_hot_code_image[];

/* With hot_code.ld, call this before the first set-up, and before any cache is turned on. */
static inline void midge_copy_hot_code(void) {
  const uint32_t* from = midge_hot_code_image;
  for (volatile uint32_t* to = midge_hot_code_start; to != midge_hot_code_end; ++to) *to = *from++;
#if defined(__arm__)
  __asm__ volatile("dsb\n isb" ::: "memory");
#elif defined(__riscv)
  __asm__ volatile(".insn i 0x0F, 1, x0, x0, 0" ::: "memory"); /* fence.i */
#endif
}

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif /* MIDGE_PLACEMENT_H_ */
