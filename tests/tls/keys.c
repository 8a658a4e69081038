/* Prints two public keys on P-256 that depend on no chance, so any provider must give the same:
 * one that HPKE derives from a seed, and one whose first random draw is above the group's order. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hpke.h>
#include <openssl/rand.h>
#include <stdbool.h>
#include <string.h>

static bool print_and_free(EVP_PKEY *key) {
  const bool good = key && EVP_PKEY_print_public_fp(stdout, key, 0, NULL) > 0;
  EVP_PKEY_free(key);
  return good;
}

static EVP_PKEY *from_seed(void) {
  const OSSL_HPKE_SUITE suite = {OSSL_HPKE_KEM_ID_P256, OSSL_HPKE_KDF_ID_HKDF_SHA256,
                                 OSSL_HPKE_AEAD_ID_AES_GCM_128};
  const unsigned char seed[32] = {1};
  unsigned char point[65];
  size_t length = sizeof point;
  EVP_PKEY *key = NULL;
  return OSSL_HPKE_keygen(suite, point, &length, &key, seed, sizeof seed, NULL, NULL) ? key : NULL;
}

static EVP_PKEY *from_second_draw(void) {
  unsigned char draws[1024];
  const OSSL_PARAM setting[] = {
      OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_ENTROPY, draws, sizeof draws), OSSL_PARAM_END};
  memset(draws, 0x5a, sizeof draws);
  memset(draws, 0xff, 32);
  return EVP_RAND_CTX_set_params(RAND_get0_private(NULL), setting)
             ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256")
             : NULL;
}

int main(void) {
  const bool good = RAND_set_DRBG_type(NULL, "TEST-RAND", NULL, NULL, NULL) &&
                    print_and_free(from_second_draw()) && print_and_free(from_seed());
  ERR_print_errors_fp(stderr);
  return !good;
}
