#include "flash.h"

#include <stddef.h>

#include "clock.h"
#include "mmio.h"

#define QSPI_CONFIG 0xe000d000u
#define QSPI_STATUS 0xe000d004u
#define QSPI_ENABLE 0xe000d014u
#define QSPI_SEND_WORD 0xe000d01cu
#define QSPI_RECEIVED 0xe000d020u
#define QSPI_RECEIVE_LEVEL 0xe000d02cu
#define QSPI_SEND_BYTE 0xe000d080u
#define QSPI_LINEAR 0xe000d0a0u

/* Flash mode; HOLD driven high; select by hand; 32-bit words; an eighth of the clock; master. */
#define CONFIG_SELECTED (0x80000000u | 0x80000u | 0x4000u | 0xc0u | 0x10u | 0x1u)
#define CONFIG_DESELECTED (CONFIG_SELECTED | 0x400u)
#define STATUS_RECEIVED 0x10u

/* The commands that every SPI NOR flash has, with addresses of three bytes. */
#define PROGRAM 0x02u
#define READ 0x03u
#define READ_STATUS 0x05u
#define ALLOW_WRITE 0x06u
#define ERASE 0xd8u
#define BUSY 0x100u /* Bit 0 of the byte that follows READ_STATUS. */

/* A word takes about a microsecond, and a poll more than 10 ns. */
#define POLL_LIMIT 20000u
/* Data sheets allow an erasure three seconds. */
#define BUSY_MICROSECONDS 5000000u

/* A word's lowest byte goes first, and one word comes back for each that is sent. */
static bool exchange(uint32_t *answer, uintptr_t port, uint32_t word) {
  mmio_write(port, word);
  for (uint32_t poll = 0; poll < POLL_LIMIT; poll++) {
    if (mmio_read(QSPI_STATUS) & STATUS_RECEIVED) {
      *answer = mmio_read(QSPI_RECEIVED);
      return true;
    }
  }
  return false;
}

/* One command, from select to deselect. `answer` is to its last word; `data` may be null. */
static bool command(uint32_t *answer, uint32_t first, const uint32_t *data) {
  mmio_write(QSPI_CONFIG, CONFIG_SELECTED);
  const bool good =
      exchange(answer, first == ALLOW_WRITE ? QSPI_SEND_BYTE : QSPI_SEND_WORD, first) &&
      (!data || exchange(answer, QSPI_SEND_WORD, *data));
  mmio_write(QSPI_CONFIG, CONFIG_DESELECTED);
  return good;
}

static bool change(uint32_t code, uint32_t address, const uint32_t *data) {
  const uint32_t start = (uint32_t)clock_microseconds();
  uint32_t status;
  bool good = command(&status, ALLOW_WRITE, NULL) &&
              command(&status, code | __builtin_bswap32(address), data);
  do {
    good = good && command(&status, READ_STATUS, NULL) &&
           (uint32_t)clock_microseconds() - start < BUSY_MICROSECONDS;
  } while (good && status & BUSY);
  return good;
}

void flash_start(void) {
  mmio_write(QSPI_ENABLE, 0);
  mmio_write(QSPI_LINEAR, 0); /* The loader may have mapped the flash as memory. */
  mmio_write(QSPI_CONFIG, CONFIG_DESELECTED);
  mmio_write(QSPI_RECEIVE_LEVEL, 1);
  mmio_write(QSPI_ENABLE, 1);
}

/* While it answers, the flash ignores what it is sent. */
bool flash_read(uint32_t *word, uint32_t address) {
  return command(word, READ | __builtin_bswap32(address), &address);
}

bool flash_program(uint32_t address, uint32_t word) {
  uint32_t stored;
  return change(PROGRAM, address, &word) && flash_read(&stored, address) && stored == word;
}

bool flash_erase(uint32_t address) { return change(ERASE, address, NULL); }
