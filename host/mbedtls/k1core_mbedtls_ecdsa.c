/* Takes the place of Mbed TLS's ecdsa.c, and has the hook for signing.
 *
 * With that hook on, the library's deterministic signing hands it RFC 6979's generator and drops
 * the caller's. Other curves would then be blinded with values that repeat with the message, and
 * the hook could not tell whether a randomised signature was asked for. So the library's file is
 * compiled here, with that one call sent to a function that gets both generators.
 *
 * The hook is in this object so that a build which also links the library's own ecdsa.o fails. */
#include <common.h>
#include <mbedtls/ecdsa.h>

#include "k1core_mbedtls_sign.h"

int mbedtls_ecdsa_sign(mbedtls_ecp_group *group, mbedtls_mpi *r, mbedtls_mpi *s,
                       const mbedtls_mpi *d, const unsigned char *digest, size_t length,
                       k1core_mbedtls_rng *rng, void *rng_state) {
  return k1core_mbedtls_sign(group, r, s, d, digest, length, rng, rng_state, rng, rng_state, false);
}

#if defined(MBEDTLS_ECDSA_DETERMINISTIC)
#define mbedtls_ecdsa_sign(...) k1core_mbedtls_sign(__VA_ARGS__, f_rng_blind, p_rng_blind, true)
#endif

#include <ecdsa.c>
