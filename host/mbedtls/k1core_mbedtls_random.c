/* The generator of host/random, in the shapes that Mbed TLS calls. */
#include <mbedtls/entropy.h>

#include "k1core_mbedtls.h"

int k1core_mbedtls_random(void *random, unsigned char *bytes, size_t length) {
  return k1core_random_read(random, bytes, length) == K1CORE_OK ? 0
                                                                : MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
}

#if defined(MBEDTLS_ENTROPY_HARDWARE_ALT)
#include <entropy_poll.h> /* In Mbed TLS's library/. */

static k1core_random *attached;

void k1core_mbedtls_attach_random(k1core_random *random) { attached = random; }

int mbedtls_hardware_poll(void *unused, unsigned char *bytes, size_t length, size_t *given) {
  const int code = k1core_mbedtls_random(attached, bytes, length);
  (void)unused;
  *given = code == 0 ? length : 0;
  return code;
}
#endif
