/* QEMU's generic RISC-V board: the start of its RAM stands in for flash. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 16M
  RAM (rw) : ORIGIN = 0x81000000, LENGTH = 16M
}
REGION_ALIAS("VECTORS", FLASH);
INCLUDE sections.ld
