/* INCLUDE this inside SECTIONS, after the vector table and before .text. It needs the aliases
 * MIDGE_CODE_RAM and MIDGE_CODE_FLASH, -ffunction-sections, and a call of midge_copy_hot_code(). */
.midge_hot_code : ALIGN(4) {
  midge_hot_code_start = .;
  *(.text.midge_hot)
  /* The library's tuned kernels, and then those of compiled models. */
  *(.text._ZN5midge3dsp* .text._ZN5midge6helium* .text._ZN5midge6scalar*)
  *(.text._ZN??midge_*3dsp* .text._ZN??midge_*6helium* .text._ZN??midge_*6scalar*)
  . = ALIGN(4);
  midge_hot_code_end = .;
} > MIDGE_CODE_RAM AT > MIDGE_CODE_FLASH
midge_hot_code_image = LOADADDR(.midge_hot_code);
