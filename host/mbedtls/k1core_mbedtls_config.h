/* Switches the hooks on. Compile Mbed TLS 3.6 and the application alike with
 *   -DMBEDTLS_USER_CONFIG_FILE='"k1core_mbedtls_config.h"'
 * or include this at the end of your own configuration. */
#ifndef K1CORE_MBEDTLS_CONFIG_H
#define K1CORE_MBEDTLS_CONFIG_H

#define MBEDTLS_ECDSA_SIGN_ALT
#define MBEDTLS_ECDSA_VERIFY_ALT
#define MBEDTLS_ECDSA_GENKEY_ALT
#define MBEDTLS_ECDH_GEN_PUBLIC_ALT
#define MBEDTLS_ECDH_COMPUTE_SHARED_ALT

#if defined(MBEDTLS_ECP_RESTARTABLE)
#error "k1core's hooks exclude MBEDTLS_ECP_RESTARTABLE"
#endif

#endif
