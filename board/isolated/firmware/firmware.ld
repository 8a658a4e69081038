/* Code and constants stay in ROM. The stack has what the variables leave of the RAM. */
MEMORY {
  ROM (rx) : ORIGIN = 0x00000, LENGTH = 16K
  RAM (rw) : ORIGIN = 0x10000, LENGTH = 4K
}
ENTRY(_start)
ram_start = ORIGIN(RAM);
ram_end = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .text : { KEEP(*(.text.start)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) } > ROM
  .bss (NOLOAD) : { *(.bss .bss.* .sbss .sbss.*) } > RAM
  .data : { *(.data .data.* .sdata .sdata.*) } > RAM
  /DISCARD/ : { *(.eh_frame) }
}
ASSERT(SIZEOF(.data) == 0, "nothing copies a variable's first value to the RAM")
ASSERT(SIZEOF(.bss) <= 1K, "the stack needs the rest of the RAM")
