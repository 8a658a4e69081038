/* Mbed TLS leaves secp256k1 out of its default groups and its default certificate profile. */
#include "k1core_mbedtls.h"

#if defined(MBEDTLS_X509_CRT_PARSE_C)
mbedtls_x509_crt_profile k1core_mbedtls_profile(void) {
  mbedtls_x509_crt_profile profile = mbedtls_x509_crt_profile_default;
  profile.allowed_curves |= MBEDTLS_X509_ID_FLAG(MBEDTLS_ECP_DP_SECP256K1);
  return profile;
}

#if defined(MBEDTLS_SSL_PROTO_TLS1_2)
static const uint16_t groups[] = {
    MBEDTLS_SSL_IANA_TLS_GROUP_SECP256K1,
#if defined(MBEDTLS_ECP_HAVE_CURVE25519)
    MBEDTLS_SSL_IANA_TLS_GROUP_X25519,
#endif
#if defined(MBEDTLS_ECP_HAVE_SECP256R1)
    MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1,
#endif
#if defined(MBEDTLS_ECP_HAVE_SECP384R1)
    MBEDTLS_SSL_IANA_TLS_GROUP_SECP384R1,
#endif
#if defined(MBEDTLS_ECP_HAVE_SECP521R1)
    MBEDTLS_SSL_IANA_TLS_GROUP_SECP521R1,
#endif
    MBEDTLS_SSL_IANA_TLS_GROUP_NONE,
};

void k1core_mbedtls_configure(mbedtls_ssl_config *config, mbedtls_x509_crt_profile *profile) {
  *profile = k1core_mbedtls_profile();
  mbedtls_ssl_conf_cert_profile(config, profile);
  mbedtls_ssl_conf_groups(config, groups);
  mbedtls_ssl_conf_max_tls_version(config, MBEDTLS_SSL_VERSION_TLS1_2);
}
#endif
#endif
