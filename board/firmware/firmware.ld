/* One block holds the image, its variables and its stack, so the link fails unless all of them fit
 * in 16 KiB. The build defines load_address. */
ENTRY(vectors)

STACK_BYTES = 2048;

MEMORY {
  ram (rwx) : ORIGIN = load_address, LENGTH = 16K
}

/* One segment, which bootgen makes one partition. */
PHDRS {
  image PT_LOAD;
}

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) } > ram :image
  .rodata : { *(.rodata .rodata.*) } > ram
  .data : { data_start = .; *(.data .data.*) } > ram

  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.*)
    . = ALIGN(4);
    bss_end = .;
  } > ram

  /* The procedure call standard wants a multiple of 8. */
  .stack (NOLOAD) : ALIGN(8) {
    stack_bottom = .;
    . += STACK_BYTES;
    stack_top = .;
  } > ram

  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}

ASSERT(vectors == load_address && load_address % 32 == 0,
       "the vector table must come first, at a multiple of 32")
