#include "k1wide_service.h"

#include "k1core_calls.h"
#include "k1core_service_steps.h"

typedef struct loading {
  const k1wide_secret *secret;
  k1wide_key *key;
} loading;

static k1core_status load(k1core_device *device, k1core_key *handle, const void *context,
                          uint32_t permissions) {
  const loading *wanted = context;
  const k1wide_secret *secret = wanted->secret;
  const k1core_status status =
      secret->rsa
          ? k1wide_load_rsa_key(device, wanted->key, secret->rsa)
          : k1wide_load_curve_key(device, wanted->key, secret->curve, &secret->scalar, permissions);
  if (status == K1CORE_OK) {
    handle->slot = wanted->key->handle.slot;
    handle->loaded = true;
  }
  return status;
}

/* `key` describes the key for this call, in the core that was chosen. The service has the handle
 * that erases it. */
static k1core_status begin(k1core_service **service, k1wide_key *key, const k1wide_secret *secret,
                           uint32_t permissions) {
  const loading wanted = {secret, key};
  const k1wide_key *held = secret->held;
  const k1core_key *handle;
  const k1core_status status = k1core_service_begin(service, &handle, held ? &held->handle : NULL,
                                                    load, &wanted, permissions);
  if (status == K1CORE_OK && held) { /* Field by field, or compilers would call memcpy. */
    key->handle.slot = handle->slot;
    key->handle.loaded = handle->loaded;
    key->is_rsa = held->is_rsa;
    key->modulus_bytes = held->modulus_bytes;
    key->order_bits = held->order_bits;
  }
  return status;
}

k1core_status k1wide_service_hold(k1core_service *service, k1wide_key *held,
                                  const k1wide_secret *secret) {
  k1wide_key copy;
  const loading wanted = {secret, held}, further = {secret, &copy};
  const k1core_status status = k1core_service_keep(service, &held->handle, load, &wanted, &further);
  return k1core_wipe_on_failure(status, held, sizeof *held);
}

k1core_status k1wide_service_rsa_public(k1core_service *service, uint8_t *power, size_t length,
                                        const k1wide_number *base, const k1wide_number *e,
                                        const k1wide_number *n) {
  k1core_status status = k1core_service_begin_public(&service);
  if (status == K1CORE_OK) {
    status = k1core_service_end(service, K1CORE_WORK_VERIFY,
                                k1wide_rsa_public(service->device, power, length, base, e, n));
  }
  return k1core_wipe_on_failure(status, power, length);
}

k1core_status k1wide_service_rsa_private(k1core_service *service, uint8_t *root, size_t length,
                                         const k1wide_secret *secret, const k1wide_number *base,
                                         k1core_work work) {
  k1wide_key key;
  k1core_status status = begin(&service, &key, secret, 0);
  if (status == K1CORE_OK) {
    status = k1core_service_end(service, work,
                                k1wide_rsa_private(service->device, root, length, &key, base));
  }
  return k1core_wipe_on_failure(status, root, length);
}

k1core_status k1wide_service_public_key(k1core_service *service, uint8_t *public_key, size_t length,
                                        const k1wide_secret *secret) {
  k1wide_key key;
  k1core_status status = begin(&service, &key, secret, 0);
  if (status == K1CORE_OK) {
    status = k1core_service_end(service, K1CORE_WORK_PUBLIC_KEY,
                                k1wide_public_key(service->device, public_key, length, &key));
  }
  return k1core_wipe_on_failure(status, public_key, length);
}

k1core_status k1wide_service_sign(k1core_service *service, uint8_t *signature, size_t length,
                                  const k1wide_secret *secret, const uint8_t *digest,
                                  size_t digest_length, const uint8_t *entropy) {
  k1wide_key key;
  k1core_status status = begin(&service, &key, secret, K1CORE_MAY_SIGN);
  if (status == K1CORE_OK) {
    status = k1core_service_end(service, K1CORE_WORK_SIGN,
                                k1wide_sign(service->device, signature, length, NULL, &key, digest,
                                            digest_length, entropy));
  }
  return k1core_wipe_on_failure(status, signature, length);
}

k1core_status k1wide_service_verify(k1core_service *service, const k1wide_curve *curve,
                                    const uint8_t *public_key, size_t public_key_length,
                                    const uint8_t *digest, size_t digest_length,
                                    const uint8_t *signature, size_t signature_length) {
  const k1core_status status = k1core_service_begin_public(&service);
  if (status != K1CORE_OK) {
    return status;
  }
  return k1core_service_end(service, K1CORE_WORK_VERIFY,
                            k1wide_verify(service->device, curve, public_key, public_key_length,
                                          digest, digest_length, signature, signature_length));
}

k1core_status k1wide_service_exchange(k1core_service *service, uint8_t *shared, size_t length,
                                      const k1wide_secret *secret, const uint8_t *peer,
                                      size_t peer_length) {
  k1wide_key key;
  k1core_status status = begin(&service, &key, secret, K1CORE_MAY_EXCHANGE);
  if (status == K1CORE_OK) {
    status = k1core_service_end(
        service, K1CORE_WORK_EXCHANGE,
        k1wide_exchange(service->device, shared, length, &key, peer, peer_length));
  }
  return k1core_wipe_on_failure(status, shared, length);
}
