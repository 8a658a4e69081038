/* secp256k1 and P-256 for Mbed TLS 3.6, from the cores. See docs/mbedtls.md.
 *
 * The hooks give Mbed TLS's own codes for bad keys and signatures, and
 * MBEDTLS_ERR_PLATFORM_HW_ACCEL_FAILED if a core fails. They never fall back to software for a
 * curve whose core is attached. Any other curve stays with Mbed TLS, but with no core attached at
 * all, secp256k1 gives that error too.
 */
#ifndef K1CORE_MBEDTLS_H
#define K1CORE_MBEDTLS_H

#include <mbedtls/build_info.h>

#include "k1core_random.h"
#include "k1core_service.h"

#if defined(MBEDTLS_SSL_TLS_C)
#include <mbedtls/ssl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The hooks use `service` for its core's curve from now on, so bind its device first. Null detaches
 * every core. No hook may be running meanwhile. */
void k1core_mbedtls_attach(k1core_service *service);

#if defined(__linux__)
struct k1core_link;

/* The same for each core of a device, in place of all others. A failure is one of
 * k1core_link_service_for, with its `reason` of K1CORE_REASON_BYTES, and changes nothing. */
k1core_status k1core_mbedtls_attach_link(struct k1core_link *link, char *reason);
#endif

#if defined(MBEDTLS_X509_CRT_PARSE_C)
/* The default profile, which lacks secp256k1, with it. */
mbedtls_x509_crt_profile k1core_mbedtls_profile(void);

#if defined(MBEDTLS_SSL_PROTO_TLS1_2)
/* Puts secp256k1 first among the groups, and caps the version at TLS 1.2, since 1.3 lacks that
 * group. Sets `profile` to k1core_mbedtls_profile() and uses it, so it must outlive `config`.
 * Call it after mbedtls_ssl_config_defaults. */
void k1core_mbedtls_configure(mbedtls_ssl_config *config, mbedtls_x509_crt_profile *profile);
#endif
#endif

/* A started k1core_random as the `f_rng` of Mbed TLS's functions, with itself as `p_rng`.
 * Any number of threads may call this and the entropy pool's hook at once. */
int k1core_mbedtls_random(void *random, unsigned char *bytes, size_t length);

#if defined(MBEDTLS_ENTROPY_HARDWARE_ALT)
/* Mbed TLS's entropy pool draws on `random` from now on; with null, the pool fails. Once this
 * returns, the pool is done with the earlier generator, which may then be stopped. */
void k1core_mbedtls_attach_random(k1core_random *random);
#endif

#ifdef __cplusplus
}
#endif

#endif
