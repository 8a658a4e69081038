/* LiteX's usual places for a PicoRV32, with the sizes of example.py. */
MEMORY {
  rom (rx) : ORIGIN = 0x00000000, LENGTH = 32K
  sram (rw) : ORIGIN = 0x01000000, LENGTH = 8K
}
ENTRY(_start)
stack_top = ORIGIN(sram) + LENGTH(sram);

SECTIONS {
  .text : { KEEP(*(.text._start)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) } > rom
  .data : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*) } > sram
}
ASSERT(SIZEOF(.data) == 0, "this example has no start-up code for global variables")
