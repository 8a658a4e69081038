/* The routines that Mbed TLS and the compiler expect of a C library. */
#include <mbedtls/platform_util.h>
#include <string.h>

#include "k1core.h"

/* Volatile, or the compiler would make each loop a call of its own function. */
void *memcpy(void *to, const void *from, size_t length) {
  for (size_t i = 0; i < length; i++) {
    ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
  }
  return to;
}

void *memset(void *to, int byte, size_t length) {
  for (size_t i = 0; i < length; i++) {
    ((volatile uint8_t *)to)[i] = (uint8_t)byte;
  }
  return to;
}

void mbedtls_platform_zeroize(void *memory, size_t length) { k1core_wipe(memory, length); }
