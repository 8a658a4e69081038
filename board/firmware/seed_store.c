/* A record is a mark and then a seed, and the sectors take turns to hold it. The new seed goes in
 * first, then its mark, and then the old record is zeroed, its mark first. So wherever the power
 * fails, a marked seed is whole and has given no output. If both are marked, either will do. */
#include "seed_store.h"

#include <string.h>

#include "flash.h"

#define MARK 0x4453314bu /* K1SD */
#define WORD_BYTES 4u

/* The sector that has the seed; zero if neither has. */
static uint32_t holder;

static bool load(void *context, uint8_t seed[K1CORE_SEED_BYTES]) {
  uint32_t word;
  (void)context;
  flash_start();
  holder = 0;
  for (uint32_t sector = 0; sector < 2; sector++) {
    const uint32_t address = FIRMWARE_SEED_ADDRESS + sector * FLASH_SECTOR_BYTES;
    if (!holder && flash_read(&word, address) && word == MARK) {
      holder = address;
    }
  }
  bool good = holder != 0;
  for (uint32_t at = 0; good && at < K1CORE_SEED_BYTES; at += WORD_BYTES) {
    good = flash_read(&word, holder + WORD_BYTES + at);
    memcpy(seed + at, &word, WORD_BYTES);
  }
  return good;
}

static bool replace(void *context, const uint8_t seed[K1CORE_SEED_BYTES]) {
  const uint32_t other = 2 * FIRMWARE_SEED_ADDRESS + FLASH_SECTOR_BYTES - holder;
  (void)context;
  /* An erasure that is cut short could spare a mark and spoil its seed, so the mark goes first. */
  bool good = holder && flash_program(other, 0) && flash_erase(other);
  for (uint32_t at = 0; good && at < K1CORE_SEED_BYTES; at += WORD_BYTES) {
    uint32_t word;
    memcpy(&word, seed + at, WORD_BYTES);
    good = flash_program(other + WORD_BYTES + at, word);
  }
  good = good && flash_program(other, MARK);
  for (uint32_t at = 0; good && at < WORD_BYTES + K1CORE_SEED_BYTES; at += WORD_BYTES) {
    good = flash_program(holder + at, 0);
  }
  return good;
}

const k1core_seed_store seed_in_flash = {.load = load, .replace = replace};
