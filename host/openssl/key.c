#define _POSIX_C_SOURCE 200809L
#include "key.h"

#include <openssl/crypto.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define SEC1_UNCOMPRESSED 0x04u

struct k1_slot {
  atomic_uint users;
  k1core_service *service;
  k1core_key handle;
  pid_t holder; /* A child must neither use nor erase a slot that its parent may give away. */
};

/* OpenSSL's parameters hold numbers in the processor's byte order. This converts either way. */
static void convert_byte_order(uint8_t *number) {
  for (size_t low = 0, high = K1CORE_NUMBER_BYTES - 1;
       __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && low < high; low++, high--) {
    const uint8_t byte = number[low];
    number[low] = number[high];
    number[high] = byte;
  }
}

static bool get_number(uint8_t *number, const k1_key *key, const char *name) {
  OSSL_PARAM request[] = {OSSL_PARAM_BN(name, number, K1CORE_NUMBER_BYTES), OSSL_PARAM_END};
  memset(number, 0, K1CORE_NUMBER_BYTES);
  const bool found =
      k1_software.keymgmt_get_params(key->software, request) && OSSL_PARAM_modified(request);
  convert_byte_order(number);
  return found;
}

k1_key *k1_key_wrap(k1_provider *provider, void *software) {
  k1_key *key = software ? OPENSSL_malloc(sizeof *key) : NULL;
  if (!key) {
    k1_software.keymgmt_free(software);
    return NULL;
  }
  *key = (k1_key){.provider = provider, .software = software};
  return key;
}

k1_key *k1_key_new(k1_provider *provider) {
  void *context = k1_software_context(provider);
  return context ? k1_key_wrap(provider, k1_software.keymgmt_new(context)) : NULL;
}

k1_key *k1_key_copy(const k1_key *key, int selection) {
  k1_key *copy = k1_key_wrap(key->provider, k1_software.keymgmt_dup(key->software, selection));
  if (copy && key->slot && selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) {
    copy->slot = key->slot;
    atomic_fetch_add(&key->slot->users, 1);
  }
  return copy;
}

void k1_key_free(k1_key *key) {
  if (!key) {
    return;
  }
  if (key->slot && atomic_fetch_sub(&key->slot->users, 1) == 1) {
    if (key->slot->handle.loaded && key->slot->holder == getpid()) {
      k1_succeeds(k1core_service_release(key->slot->service, &key->slot->handle));
    }
    OPENSSL_free(key->slot);
  }
  k1_software.keymgmt_free(key->software);
  OPENSSL_free(key);
}

k1core_curve k1_key_curve(const k1_key *key) {
  char name[80] = "";
  OSSL_PARAM request[] = {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, sizeof name - 1),
                          OSSL_PARAM_END};
  const bool named =
      k1_software.keymgmt_has(key->software, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS) &&
      k1_software.keymgmt_get_params(key->software, request);
  return named ? k1_curve_of_group(name) : K1CORE_CURVES;
}

bool k1_key_is_ours(const k1_key *key) {
  return key->slot || k1_has_core(key->provider, k1_key_curve(key));
}

bool k1_key_point(uint8_t point[K1CORE_PUBLIC_KEY_BYTES], const k1_key *key) {
  point[0] = SEC1_UNCOMPRESSED;
  return (get_number(point + 1, key, OSSL_PKEY_PARAM_EC_PUB_X) &&
          get_number(point + 1 + K1CORE_NUMBER_BYTES, key, OSSL_PKEY_PARAM_EC_PUB_Y)) ||
         k1_fail("the key has no public half");
}

bool k1_key_private(k1_private *private, const k1_key *key) {
  *private = (k1_private){.service = k1_service(key->provider, k1_key_curve(key))};
  if (!private->service) {
    return false;
  }
  if (key->slot) {
    private->secret.held = &key->slot->handle;
    return key->slot->holder == getpid() ||
           k1_fail("a held key was loaded before a fork; load it again in this process");
  }
  private->secret.bytes = private->bytes;
  return get_number(private->bytes, key, OSSL_PKEY_PARAM_PRIV_KEY) ||
         k1_fail("the key has no private half");
}

static bool hold(k1_key *key, k1core_service *service, const uint8_t *secret) {
  key->slot = OPENSSL_zalloc(sizeof *key->slot);
  if (!key->slot) {
    return false;
  }
  atomic_init(&key->slot->users, 1);
  key->slot->service = service;
  key->slot->holder = getpid();
  const k1core_status status = k1core_service_hold(service, &key->slot->handle, secret);
  return status == K1CORE_ERROR_NO_FREE_SLOT
             ? k1_fail("no slot is free to hold the key, since one is kept for key exchange")
             : k1_succeeds(status);
}

/* Without `secret`, only the public half. */
static bool import_pair(k1_key *key, const OSSL_PARAM parameters[], uint8_t *point,
                        const uint8_t *secret) {
  uint8_t number[K1CORE_NUMBER_BYTES];
  OSSL_PARAM halves[] = {
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point, K1CORE_PUBLIC_KEY_BYTES),
      OSSL_PARAM_END,
      OSSL_PARAM_END,
  };
  if (secret) {
    memcpy(number, secret, sizeof number);
    convert_byte_order(number);
    halves[1] = OSSL_PARAM_construct_BN(OSSL_PKEY_PARAM_PRIV_KEY, number, sizeof number);
  }
  OSSL_PARAM *all = OSSL_PARAM_merge(parameters, halves); /* It copies no values. */
  const bool good = all && k1_software.keymgmt_import(key->software, OSSL_KEYMGMT_SELECT_ALL, all);
  OSSL_PARAM_free(all);
  k1core_wipe(number, sizeof number);
  return good;
}

k1_key *k1_key_make(k1_provider *provider, k1core_curve curve, const OSSL_PARAM parameters[],
                    const uint8_t secret[K1CORE_NUMBER_BYTES], bool held) {
  uint8_t point[K1CORE_PUBLIC_KEY_BYTES];
  k1core_service *service = k1_service(provider, curve);
  k1_key *key = k1_key_new(provider);
  bool good = service && key && (!held || hold(key, service, secret));
  if (good) {
    const k1core_secret private = {held ? NULL : secret, held ? &key->slot->handle : NULL};
    good = k1_succeeds(k1core_service_public_key(service, point, &private)) &&
           import_pair(key, parameters, point, private.bytes);
  }
  if (!good) {
    k1_key_free(key);
    return NULL;
  }
  return key;
}
