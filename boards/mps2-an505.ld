/* MPS2 with AN505, in the secure state: SSRAM1 stands in for flash, and PSRAM is the RAM. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x80000000, LENGTH = 16M
}
REGION_ALIAS("VECTORS", FLASH);
INCLUDE sections.ld
