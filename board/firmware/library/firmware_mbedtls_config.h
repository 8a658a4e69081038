/* All that the example takes from Mbed TLS. */
#define MBEDTLS_CHACHA20_C
#define MBEDTLS_SHA256_C
#define MBEDTLS_SHA256_SMALLER
