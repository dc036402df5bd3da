/* INCLUDE this inside SECTIONS, before .bss, after REGION_ALIAS("MIDGE_SLOW_RAM", ...).
 * Nothing zeroes the section, which suits an arena but not an interpreter. */
.midge_slow (NOLOAD) : ALIGN(16) { *(.bss.midge_slow) } > MIDGE_SLOW_RAM
