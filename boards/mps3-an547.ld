/* MPS3 with AN547: the core boots from ITCM, and DDR stands in for flash and RAM. */
MEMORY {
  VECTORS (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  FLASH (rx) : ORIGIN = 0x60000000, LENGTH = 16M
  RAM (rw) : ORIGIN = 0x61000000, LENGTH = 16M
}
INCLUDE sections.ld
