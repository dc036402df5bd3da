/* What compilers do not write. None of it has stack usage data, and some has no type or size. */
  .section .text.shapes, "ax"
  .global bounded_fall_through, bounded_by_register, bounded_branches, growing_loop, unbalanced

#ifdef __riscv
bounded_fall_through:
  addi sp, sp, -32
  sw ra, 28(sp)
second_half:
  call medium
  lw ra, 28(sp)
  addi sp, sp, 32
  ret

bounded_by_register:
  li t0, 3008
  sub sp, sp, t0
  sw zero, 0(sp)
  add sp, sp, t0
  ret

bounded_branches:
  beqz a0, 1f
  addi sp, sp, -64
  sw zero, 0(sp)
  addi sp, sp, 64
1:
  tail small

growing_loop:
  addi sp, sp, -16
  addi a0, a0, -1
  bnez a0, growing_loop
  unimp

unbalanced:
  addi sp, sp, -16
  ret
#else
  .syntax unified
  .thumb
  .thumb_func
bounded_fall_through:
  push {r4-r7, lr}
second_half:
  sub sp, #12
  bl medium
  add sp, #12
  pop {r4-r7, pc}

  .thumb_func
bounded_by_register:
  ldr r1, =-3008
  add sp, r1
  str r0, [sp]
  negs r1, r1
  add sp, r1
  bx lr
  .ltorg

  .thumb_func
bounded_branches:
  push {r4, lr}
  sub sp, #64
  cmp r0, #0
#ifdef __thumb2__
  itt eq
  addeq sp, #64
  popeq {r4, pc}
#endif
#ifdef __ARM_FP
  vpush {d8-d11}
  bl small
  vpop {d8-d11}
#else
  bl small
#endif
  add sp, #64
  pop {r4, pc}

  .thumb_func
growing_loop:
  push {r0}
  subs r0, #1
  bne growing_loop
  udf #0

  .thumb_func
unbalanced:
  push {r0, r1}
  bx lr
#endif
