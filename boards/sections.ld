/* The layout on every board. A board's own script defines VECTORS, FLASH and RAM. */
ENTRY(Reset_Handler)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > VECTORS
  .text : ALIGN(4) {
    board_code_start = .;
    *(.text .text.*)
    . = ALIGN(4);
    board_code_end = .;
  } > FLASH
  .rodata : {
    *(.rodata .rodata.* .srodata .srodata.*)
    . = ALIGN(4);
    board_constructors_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    board_constructors_end = .;
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  /* First in RAM, so that an overflow runs into no other data. */
  .stack (NOLOAD) : {
    board_stack_limit = .;
    . += 32K;
    board_stack_top = .;
    . += 512;
    board_fault_stack_top = .;
  } > RAM

  .data : ALIGN(8) {
    board_data_start = .;
    *(.data .data.* .sdata .sdata.*)
    . = ALIGN(8);
    board_data_end = .;
  } > RAM AT > FLASH
  board_data_image = LOADADDR(.data);

  /* After everything else in flash, so that the model's size moves no code. */
  .model : { *(.model) } > FLASH
  .sample : { *(.sample) } > FLASH

  .tbss (NOLOAD) : ALIGN(8) {
    board_bss_start = .;
    board_thread_data = .;
    *(.tbss .tbss.*)
  } > RAM
  .bss (NOLOAD) : {
    . += SIZEOF(.tbss); /* The linker gives .tbss no addresses of its own. */
    *(.bss .bss.* .sbss .sbss.* COMMON)
    . = ALIGN(4);
    board_bss_end = .;
  } > RAM
  .noinit (NOLOAD) : {
    *(.noinit .noinit.*)
    . = ALIGN(16);
    board_free_start = .;
  } > RAM
  board_free_end = ORIGIN(RAM) + LENGTH(RAM);
}
