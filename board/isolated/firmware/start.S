/* The soft core starts here, at address 0. */
  .section .text.start, "ax"
  .global _start
_start:
  la a0, ram_start
  la sp, ram_end
1:
  sw zero, (a0)
  addi a0, a0, 4
  bne a0, sp, 1b
  call main
2:
  j 2b
