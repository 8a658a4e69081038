/* The operations of a signing core. Each is a task, and its plain form waits for that. */
#include "k1core_calls.h"
#include "k1core_job.h"
#include "k1core_task.h"

static bool can_start(const k1core_task *task, const k1core_device *device) {
  return task && !task->device && k1core_is_ready(device);
}

static k1core_status unless_loaded(const k1core_key *key) {
  return key->loaded ? K1CORE_OK : K1CORE_ERROR_NO_KEY;
}

static k1core_status unless_whole(size_t digest_length, k1core_status otherwise) {
  return digest_length == K1CORE_NUMBER_BYTES ? otherwise : K1CORE_ERROR_DIGEST_LENGTH;
}

static k1core_status unless_uncompressed(const uint8_t *point, k1core_status otherwise) {
  return point[0] == K1CORE_SEC1_UNCOMPRESSED ? otherwise : K1CORE_ERROR_BAD_POINT;
}

static k1core_status unless_offered(const k1core_device *device, uint32_t code,
                                    k1core_status otherwise) {
  return k1core_offers(device, code) ? otherwise : K1CORE_ERROR_UNSUPPORTED;
}

k1core_status k1core_start_sign(k1core_task *task, k1core_device *device,
                                uint8_t signature[K1CORE_SIGNATURE_BYTES], uint8_t *recovery_id,
                                const k1core_key *key, const uint8_t *digest, size_t digest_length,
                                const uint8_t *entropy) {
  const uint8_t *const operands[] = {digest, entropy};
  if (!can_start(task, device) || !signature || !key || !digest) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_prepare_task(task, entropy ? K1CORE_CODE_SIGN_WITH_ENTROPY : K1CORE_CODE_SIGN, key->slot,
                      signature);
  task->recovery_id = recovery_id;
  task->digest = digest;
  task->entropy = entropy;
  return k1core_launch(task, device, operands, unless_whole(digest_length, unless_loaded(key)));
}

k1core_status k1core_start_verify(k1core_task *task, k1core_device *device,
                                  const uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES],
                                  const uint8_t *digest, size_t digest_length,
                                  const uint8_t signature[K1CORE_SIGNATURE_BYTES], bool strict) {
  if (!can_start(task, device) || !public_key || !digest || !signature) {
    return K1CORE_ERROR_ARGUMENT;
  }
  const uint8_t *const operands[] = {digest, public_key + 1, public_key + 1 + K1CORE_NUMBER_BYTES,
                                     signature, signature + K1CORE_NUMBER_BYTES};
  k1core_prepare_task(task, strict ? K1CORE_CODE_VERIFY_LOW_S : K1CORE_CODE_VERIFY, 0, NULL);
  return k1core_launch(task, device, operands,
                       unless_uncompressed(public_key, unless_whole(digest_length, K1CORE_OK)));
}

k1core_status k1core_start_sign_schnorr(k1core_task *task, k1core_device *device,
                                        uint8_t signature[K1CORE_SIGNATURE_BYTES],
                                        const k1core_key *key, const uint8_t *message,
                                        size_t message_length, const uint8_t *aux) {
  static const uint8_t zeros[K1CORE_NUMBER_BYTES] = {0};
  const uint8_t *const operands[] = {message, aux ? aux : zeros};
  if (!can_start(task, device) || !signature || !key || !message) {
    return K1CORE_ERROR_ARGUMENT;
  }
  const k1core_status objection = unless_whole(message_length, unless_loaded(key));
  k1core_prepare_task(task, K1CORE_CODE_SIGN_SCHNORR, key->slot, signature);
  return k1core_launch(task, device, operands,
                       unless_offered(device, K1CORE_CODE_SIGN_SCHNORR, objection));
}

k1core_status k1core_start_verify_schnorr(k1core_task *task, k1core_device *device,
                                          const uint8_t x_only_key[K1CORE_NUMBER_BYTES],
                                          const uint8_t *message, size_t message_length,
                                          const uint8_t signature[K1CORE_SIGNATURE_BYTES]) {
  if (!can_start(task, device) || !x_only_key || !message || !signature) {
    return K1CORE_ERROR_ARGUMENT;
  }
  const uint8_t *const operands[] = {message, x_only_key, signature,
                                     signature + K1CORE_NUMBER_BYTES};
  const k1core_status objection = unless_whole(message_length, K1CORE_OK);
  k1core_prepare_task(task, K1CORE_CODE_VERIFY_SCHNORR, 0, NULL);
  return k1core_launch(task, device, operands,
                       unless_offered(device, K1CORE_CODE_VERIFY_SCHNORR, objection));
}

k1core_status k1core_start_exchange(k1core_task *task, k1core_device *device,
                                    uint8_t shared[K1CORE_NUMBER_BYTES], const k1core_key *key,
                                    const uint8_t peer[K1CORE_PUBLIC_KEY_BYTES]) {
  if (!can_start(task, device) || !shared || !key || !peer) {
    return K1CORE_ERROR_ARGUMENT;
  }
  const uint8_t *const operands[] = {peer + 1, peer + 1 + K1CORE_NUMBER_BYTES};
  k1core_prepare_task(task, K1CORE_CODE_EXCHANGE, key->slot, shared);
  return k1core_launch(task, device, operands, unless_uncompressed(peer, unless_loaded(key)));
}

static k1core_task *plain(k1core_task *task) {
  task->is_plain = task->waits_for_turn = true;
  task->device = NULL;
  return task;
}

static k1core_status awaited(k1core_task *task, k1core_status started) {
  return started == K1CORE_OK && !K1CORE_IS_MINIMAL ? k1core_await(task) : started;
}

k1core_status k1core_public_key(k1core_device *device, uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES],
                                const k1core_key *key) {
  k1core_task task;
  if (!k1core_is_ready(device) || !public_key || !key) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_prepare_task(plain(&task), K1CORE_CODE_PUBLIC_KEY, key->slot, public_key + 1);
  const k1core_status status =
      awaited(&task, k1core_launch(&task, device, NULL, unless_loaded(key)));
  public_key[0] = K1CORE_SEC1_UNCOMPRESSED;
  return k1core_wipe_on_failure(status, public_key, K1CORE_PUBLIC_KEY_BYTES);
}

k1core_status k1core_sign(k1core_device *device, uint8_t signature[K1CORE_SIGNATURE_BYTES],
                          uint8_t *recovery_id, const k1core_key *key, const uint8_t *digest,
                          size_t digest_length, const uint8_t *entropy) {
  k1core_task task;
  return awaited(&task, k1core_start_sign(plain(&task), device, signature, recovery_id, key,
                                          digest, digest_length, entropy));
}

k1core_status k1core_verify(k1core_device *device,
                            const uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES],
                            const uint8_t *digest, size_t digest_length,
                            const uint8_t signature[K1CORE_SIGNATURE_BYTES], bool strict) {
  k1core_task task;
  return awaited(&task, k1core_start_verify(plain(&task), device, public_key, digest,
                                            digest_length, signature, strict));
}

k1core_status k1core_sign_schnorr(k1core_device *device, uint8_t signature[K1CORE_SIGNATURE_BYTES],
                                  const k1core_key *key, const uint8_t *message,
                                  size_t message_length, const uint8_t *aux) {
  k1core_task task;
  return awaited(&task, k1core_start_sign_schnorr(plain(&task), device, signature, key, message,
                                                  message_length, aux));
}

k1core_status k1core_verify_schnorr(k1core_device *device,
                                    const uint8_t x_only_key[K1CORE_NUMBER_BYTES],
                                    const uint8_t *message, size_t message_length,
                                    const uint8_t signature[K1CORE_SIGNATURE_BYTES]) {
  k1core_task task;
  return awaited(&task, k1core_start_verify_schnorr(plain(&task), device, x_only_key, message,
                                                    message_length, signature));
}

k1core_status k1core_exchange(k1core_device *device, uint8_t shared[K1CORE_NUMBER_BYTES],
                              const k1core_key *key, const uint8_t peer[K1CORE_PUBLIC_KEY_BYTES]) {
  k1core_task task;
  return awaited(&task, k1core_start_exchange(plain(&task), device, shared, key, peer));
}
