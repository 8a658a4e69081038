/* The generator of host/random, in the shape that Mbed TLS calls. */
#include <mbedtls/entropy.h>

#include "k1core_mbedtls.h"

int k1core_mbedtls_random(void *random, unsigned char *bytes, size_t length) {
  return k1core_random_read(random, bytes, length) == K1CORE_OK ? 0
                                                                : MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
}
