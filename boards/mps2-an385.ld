/* MPS2 with AN385: SSRAM1 stands in for flash, and PSRAM is the RAM. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}
REGION_ALIAS("VECTORS", FLASH);
INCLUDE sections.ld
