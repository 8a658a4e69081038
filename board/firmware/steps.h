/* How the example's two parts report, and give up their keys. */
#ifndef STEPS_H
#define STEPS_H

#include "k1core.h"

void print_hex(const char *label, const uint8_t *bytes, size_t length);

/* Prints a FAILED line, and gives false. */
bool fail(const char *step, const char *reason);
bool succeeds(const char *step, k1core_status status);

/* If the core does not erase the key, the fabric is reset. */
bool erase_key(k1core_device *device, k1core_key *key);

#endif
