/* Laying out the bytes that are hashed. Each function gives the place after what it wrote. */
#ifndef K1CORE_BYTES_H
#define K1CORE_BYTES_H

#include <stddef.h>
#include <stdint.h>

static inline uint8_t *k1core_put_bytes(uint8_t *to, const uint8_t *from, size_t length) {
  for (size_t i = 0; i < length; i++) {
    to[i] = from[i];
  }
  return to + length;
}

/* Big-endian. A shift by a constant needs no run-time library on a 32-bit processor. */
static inline uint8_t *k1core_put_number(uint8_t *to, uint64_t number) {
  for (size_t i = sizeof number; i--; number >>= 8) {
    to[i] = (uint8_t)number;
  }
  return to + sizeof number;
}

#endif
