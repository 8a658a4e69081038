/* The generator's seed, in two sectors of the flash from FIRMWARE_SEED_ADDRESS.
 * Nothing is written there unless one of them begins with a seed. See docs/firmware.md. */
#ifndef SEED_STORE_H
#define SEED_STORE_H

#include "k1core_random.h"

/* Needs clock_start first. */
extern const k1core_seed_store seed_in_flash;

#endif
