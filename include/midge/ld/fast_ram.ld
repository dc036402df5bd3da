/* INCLUDE this inside SECTIONS, before .bss, after REGION_ALIAS("MIDGE_FAST_RAM", ...).
 * Nothing zeroes the section, which suits an arena but not an interpreter. */
.midge_fast (NOLOAD) : ALIGN(16) { *(.bss.midge_fast) } > MIDGE_FAST_RAM
