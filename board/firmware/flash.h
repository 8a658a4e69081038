/* The first 16 MiB of the board's Quad-SPI flash, through the processor's controller (UG585,
 * chapter 12). The loader must have set up the controller's clock and pins.
 * Each function gives false if the controller or the flash does not answer in time. */
#ifndef FLASH_H
#define FLASH_H

#include <stdbool.h>
#include <stdint.h>

/* The largest that one erasure covers, on the flash chips of the supported boards. */
#define FLASH_SECTOR_BYTES 0x40000u

/* Needs clock_start first. */
void flash_start(void);

/* Here and below, `address` is a multiple of 4. */
bool flash_read(uint32_t *word, uint32_t address);

/* Can only clear bits. Also false unless `word` reads back, as it may not in a protected sector. */
bool flash_program(uint32_t address, uint32_t word);

/* Sets every bit of the sector that begins at `address`. */
bool flash_erase(uint32_t address);

#endif
