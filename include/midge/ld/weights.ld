/* INCLUDE this inside SECTIONS, before .rodata, after REGION_ALIAS("MIDGE_WEIGHTS_FLASH", ...).
 * It also takes the weights of every compiled model. */
.midge_weights : ALIGN(16) { *(.rodata.midge_weights*) } > MIDGE_WEIGHTS_FLASH
