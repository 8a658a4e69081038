/* An EC key of any curve. If that has a core, its private half may be held in a slot there. */
#ifndef K1CORE_PROVIDER_KEY_H
#define K1CORE_PROVIDER_KEY_H

#include "cores.h"
#include "software.h"

typedef struct k1_slot k1_slot;

typedef struct k1_key {
  k1_provider *provider;
  void *software; /* All of the key, but for a private half that is in `slot`. */
  k1_slot *slot;  /* Usually null. Copies of a key share it. */
} k1_key;

/* A key's private half, ready for the service. Wipe it after use. */
typedef struct k1_private {
  k1core_service *service;
  k1core_secret secret;
  uint8_t bytes[K1CORE_NUMBER_BYTES];
} k1_private;

k1_key *k1_key_new(k1_provider *provider);
/* Takes over `software`. Null if that is null, or memory is short. */
k1_key *k1_key_wrap(k1_provider *provider, void *software);
k1_key *k1_key_copy(const k1_key *key, int selection);
/* With the last copy goes the slot. Null is allowed. */
void k1_key_free(k1_key *key);

/* K1CORE_CURVES if it is none of the driver's. */
k1core_curve k1_key_curve(const k1_key *key);

/* Whether work with the key is for a core. */
bool k1_key_is_ours(const k1_key *key);

/* The rest is for such keys, and leaves an error on OpenSSL's queue if it fails. */

bool k1_key_point(uint8_t point[K1CORE_PUBLIC_KEY_BYTES], const k1_key *key);
bool k1_key_private(k1_private *private, const k1_key *key);

/* The key pair of `secret`, with the core's public key and with `parameters`, which are `curve`'s.
 * With `held`, the private half goes into a slot, and the key has no copy of it. */
k1_key *k1_key_make(k1_provider *provider, k1core_curve curve, const OSSL_PARAM parameters[],
                    const uint8_t secret[K1CORE_NUMBER_BYTES], bool held);

#endif
