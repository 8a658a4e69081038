/* Mbed TLS's own routines, for the curves that have no core. Each has the contract of the
 * function whose name follows k1core_software_. */
#ifndef K1CORE_MBEDTLS_SOFTWARE_H
#define K1CORE_MBEDTLS_SOFTWARE_H

#include <mbedtls/ecdsa.h>

typedef int k1core_mbedtls_rng(void *, unsigned char *, size_t);

int k1core_software_ecdsa_sign_restartable(mbedtls_ecp_group *group, mbedtls_mpi *r, mbedtls_mpi *s,
                                           const mbedtls_mpi *d, const unsigned char *digest,
                                           size_t length, k1core_mbedtls_rng *rng, void *rng_state,
                                           k1core_mbedtls_rng *blinding, void *blinding_state,
                                           mbedtls_ecdsa_restart_ctx *restart);
int k1core_software_ecdsa_verify(mbedtls_ecp_group *group, const unsigned char *digest,
                                 size_t length, const mbedtls_ecp_point *q, const mbedtls_mpi *r,
                                 const mbedtls_mpi *s);
int k1core_software_ecdh_compute_shared(mbedtls_ecp_group *group, mbedtls_mpi *z,
                                        const mbedtls_ecp_point *q, const mbedtls_mpi *d,
                                        k1core_mbedtls_rng *rng, void *rng_state);

#endif
