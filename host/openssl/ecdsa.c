#include "ecdsa.h"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/rand.h>
#include <string.h>

static bool encode(uint8_t *der, size_t *der_length, const uint8_t *pair) {
  ECDSA_SIG *signature = ECDSA_SIG_new();
  BIGNUM *r = BN_bin2bn(pair, K1CORE_NUMBER_BYTES, NULL);
  BIGNUM *s = BN_bin2bn(pair + K1CORE_NUMBER_BYTES, K1CORE_NUMBER_BYTES, NULL);
  int length = 0;
  if (signature && ECDSA_SIG_set0(signature, r, s)) {
    length = i2d_ECDSA_SIG(signature, &der);
  } else {
    BN_free(r);
    BN_free(s);
  }
  ECDSA_SIG_free(signature);
  *der_length = length > 0 ? (size_t)length : 0;
  return length > 0;
}

/* Only the one encoding of a pair is accepted. */
static bool decode(uint8_t *pair, const uint8_t *der, size_t der_length) {
  uint8_t again[K1_MAX_DER_BYTES];
  size_t length = 0;
  const uint8_t *next = der;
  ECDSA_SIG *signature =
      der_length <= sizeof again ? d2i_ECDSA_SIG(NULL, &next, (long)der_length) : NULL;
  const bool good =
      signature && BN_bn2binpad(ECDSA_SIG_get0_r(signature), pair, K1CORE_NUMBER_BYTES) > 0 &&
      BN_bn2binpad(ECDSA_SIG_get0_s(signature), pair + K1CORE_NUMBER_BYTES, K1CORE_NUMBER_BYTES) >
          0 &&
      encode(again, &length, pair) && length == der_length && memcmp(again, der, length) == 0;
  ECDSA_SIG_free(signature);
  return good;
}

bool k1_ecdsa_sign(uint8_t der[K1_MAX_DER_BYTES], size_t *der_length, const k1_key *key,
                   const uint8_t *digest, size_t digest_length, bool deterministic) {
  uint8_t entropy[K1CORE_NUMBER_BYTES];
  uint8_t pair[K1CORE_SIGNATURE_BYTES];
  k1_private private;
  const bool good =
      k1_key_private(&private, key) &&
      (deterministic ||
       RAND_priv_bytes_ex(key->provider->library, entropy, sizeof entropy, 0) > 0) &&
      k1_succeeds(k1core_service_sign(private.service, pair, &private.secret, digest, digest_length,
                                      deterministic ? NULL : entropy)) &&
      encode(der, der_length, pair);
  k1core_wipe(&private, sizeof private);
  k1core_wipe(entropy, sizeof entropy);
  return good;
}

int k1_ecdsa_verify(const k1_key *key, const uint8_t *der, size_t der_length, const uint8_t *digest,
                    size_t digest_length) {
  uint8_t point[K1CORE_PUBLIC_KEY_BYTES];
  uint8_t pair[K1CORE_SIGNATURE_BYTES];
  k1core_service *service = k1_service(key->provider, k1_key_curve(key));
  if (!service || !k1_key_point(point, key)) {
    return K1_VERIFY_ERROR;
  }
  const k1core_status status =
      decode(pair, der, der_length)
          ? k1core_service_verify(service, point, digest, digest_length, pair)
          : K1CORE_NOT_VALID;
  if (status == K1CORE_NOT_VALID) {
    return 0;
  }
  return k1_succeeds(status) ? 1 : K1_VERIFY_ERROR;
}
