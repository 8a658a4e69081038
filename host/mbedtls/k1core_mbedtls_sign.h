/* Where both kinds of signing meet. Internal to the hooks. */
#ifndef K1CORE_MBEDTLS_SIGN_H
#define K1CORE_MBEDTLS_SIGN_H

#include <stdbool.h>

#include "k1core_mbedtls_software.h"

/* As mbedtls_ecdsa_sign, with a generator of its own for blinding. With `deterministic`, `rng` is
 * RFC 6979's. */
int k1core_mbedtls_sign(mbedtls_ecp_group *group, mbedtls_mpi *r, mbedtls_mpi *s,
                        const mbedtls_mpi *d, const unsigned char *digest, size_t length,
                        k1core_mbedtls_rng *rng, void *rng_state, k1core_mbedtls_rng *blinding,
                        void *blinding_state, bool deterministic);

#endif
