/* The driver's operations, each as a job for k1core_job.c. */
#include "k1core_job.h"
#include "k1core_self_test.h"
#include "k1core_slots.h"

#define SEC1_UNCOMPRESSED 0x04u
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static bool is_ready(const k1core_device *device) { return device && device->transport; }

static k1core_status run_locked(k1core_device *device, k1core_job *job) {
  k1core_status status = k1core_lock(device);
  if (status == K1CORE_OK) {
    status = device->failed_step ? K1CORE_ERROR_SELF_TEST : k1core_run_job(device, job);
    /* A reset or another design emptied the slot, or the damage may be lasting. */
    if (status == K1CORE_ERROR_NO_KEY || status == K1CORE_ERROR_FAULT) {
      device->tested = false;
    }
    k1core_unlock(device);
  }
  return status;
}

/* Runs a job that uses `key` and gives `result_count` numbers. */
static k1core_status run_on_key(k1core_device *device, k1core_job *job, uint8_t *results,
                                size_t result_count, const k1core_key *key) {
  job->results = results;
  job->result_count = result_count;
  return key->loaded ? run_locked(device, job) : K1CORE_ERROR_NO_KEY;
}

static k1core_status wipe_on_failure(k1core_status status, void *output, size_t length) {
  if (status != K1CORE_OK) {
    k1core_wipe(output, length);
  }
  return status;
}

/* bits2int of RFC 6979, section 2.3.2. The core reduces the number modulo n. */
k1core_status k1core_fit_digest(uint8_t fitted[K1CORE_NUMBER_BYTES], const uint8_t *digest,
                                size_t length) {
  uint8_t number[K1CORE_NUMBER_BYTES]; /* The two may overlap. */
  const size_t padding = length < K1CORE_NUMBER_BYTES ? K1CORE_NUMBER_BYTES - length : 0;
  if (!fitted || !digest) {
    return K1CORE_ERROR_ARGUMENT;
  }
  if (length == 0 || length > K1CORE_MAX_DIGEST_BYTES) {
    return wipe_on_failure(K1CORE_ERROR_DIGEST_LENGTH, fitted, K1CORE_NUMBER_BYTES);
  }
  for (size_t i = 0; i < K1CORE_NUMBER_BYTES; i++) {
    number[i] = i < padding ? 0 : digest[i - padding];
  }
  for (size_t i = 0; i < K1CORE_NUMBER_BYTES; i++) {
    ((volatile uint8_t *)fitted)[i] = number[i]; /* A plain loop may become a call to memcpy. */
  }
  return K1CORE_OK;
}

size_t k1core_device_size(void) { return sizeof(k1core_device); }

static k1core_status identify(k1core_device *device) {
  uint32_t capacity = 0;
  const k1core_status status = k1core_check_identity(device);
  if (status != K1CORE_OK) {
    return status;
  }
  if (k1core_read_register(device, &device->version, K1CORE_REG_VERSION) != K1CORE_OK ||
      k1core_read_register(device, &capacity, K1CORE_REG_CAPACITY) != K1CORE_OK) {
    return K1CORE_ERROR_BUS;
  }
  if (K1CORE_FIELD(device->version, VERSION_MAJOR) != K1CORE_VERSION_MAJOR ||
      K1CORE_FIELD(device->version, VERSION_MINOR) < K1CORE_VERSION_MINOR) {
    return K1CORE_ERROR_VERSION;
  }
  device->slots = K1CORE_FIELD(capacity, CAPACITY_SLOTS);
  return device->slots >= 1 && device->slots <= K1CORE_MAX_SLOTS ? K1CORE_OK
                                                                 : K1CORE_ERROR_PROTOCOL;
}

static k1core_status find_free_slots_locked(k1core_device *device, uint32_t *free_slots) {
  k1core_status status = k1core_lock(device);
  if (status == K1CORE_OK) {
    status = k1core_find_free_slots(device, free_slots);
    k1core_unlock(device);
  }
  return status;
}

k1core_status k1core_init(k1core_device *device, const k1core_transport *transport) {
  return k1core_init_shared(device, transport, NULL);
}

k1core_status k1core_init_shared(k1core_device *device, const k1core_transport *transport,
                                 const k1core_owners *owners) {
  uint32_t free_slots = 0;
  k1core_status status;
  if (!device) {
    return K1CORE_ERROR_ARGUMENT;
  }
  device->transport = NULL; /* Its memory may hold anything, which later calls would follow. */
  if (!transport || !transport->read || !transport->write || transport->poll_limit == 0 ||
      !transport->lock != !transport->unlock ||
      (owners && (!owners->survey || !owners->claim || !owners->release))) {
    return K1CORE_ERROR_ARGUMENT;
  }
  device->transport = transport;
  device->owners = owners;
  device->last_cycles = 0;
  device->failed_step = NULL;
  device->tested = false;
  device->in_self_test = false;
  status = identify(device);
  /* Never disabled here: another user of the core may be waiting for it. */
  if (status == K1CORE_OK && transport->uses_interrupt) {
    status = k1core_write_register(device, K1CORE_REG_INTERRUPT, K1CORE_INTERRUPT_ENABLE_MASK);
  }
  if (status == K1CORE_OK && owners) {
    status = find_free_slots_locked(device, &free_slots); /* For the wiping that it does. */
  }
  if (status != K1CORE_OK) {
    device->transport = NULL;
  }
  return status;
}

k1core_status k1core_get_info(k1core_device *device, k1core_info *info) {
  uint32_t free_slots = 0;
  k1core_status status;
  if (!is_ready(device) || !info) {
    return K1CORE_ERROR_ARGUMENT;
  }
  status = find_free_slots_locked(device, &free_slots);
  info->version_major = K1CORE_FIELD(device->version, VERSION_MAJOR);
  info->version_minor = K1CORE_FIELD(device->version, VERSION_MINOR);
  info->slots = device->slots;
  info->free_slots = 0;
  for (uint32_t slot = 0; slot < K1CORE_MAX_SLOTS; slot++) {
    info->free_slots += free_slots >> slot & 1u;
  }
  return wipe_on_failure(status, info, sizeof *info);
}

uint32_t k1core_last_cycles(const k1core_device *device) {
  return is_ready(device) ? device->last_cycles : 0;
}

k1core_status k1core_load_key(k1core_device *device, k1core_key *key,
                              const uint8_t secret[K1CORE_NUMBER_BYTES], uint32_t permissions) {
  const uint32_t mode = permissions & ~(K1CORE_MAY_SIGN | K1CORE_MAY_EXCHANGE);
  if (!is_ready(device) || !key || !secret ||
      (mode != 0 && mode != K1CORE_CHECKED && mode != K1CORE_UNCHECKED)) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_status status = k1core_lock(device);
  if (status == K1CORE_OK) {
    status = k1core_require_self_test(device);
    if (status == K1CORE_OK) {
      status = k1core_fill_free_slot(device, key, secret, permissions);
    }
    k1core_unlock(device);
  }
  return wipe_on_failure(status, key, sizeof *key);
}

k1core_status k1core_erase_key(k1core_device *device, k1core_key *key) {
  k1core_status status = K1CORE_OK;
  if (!is_ready(device) || !key) {
    return K1CORE_ERROR_ARGUMENT;
  }
  if (key->loaded && (status = k1core_lock(device)) == K1CORE_OK) {
    status = k1core_empty_slot(device, key->slot);
    k1core_unlock(device);
  }
  if (status == K1CORE_OK) {
    k1core_wipe(key, sizeof *key);
  }
  return status;
}

k1core_status k1core_public_key(k1core_device *device, uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES],
                                const k1core_key *key) {
  k1core_job job;
  k1core_status status;
  if (!is_ready(device) || !public_key || !key) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_prepare_job(&job, K1CORE_CODE_PUBLIC_KEY, key->slot, NULL, 0);
  status = run_on_key(device, &job, public_key + 1, 2, key);
  public_key[0] = SEC1_UNCOMPRESSED;
  return wipe_on_failure(status, public_key, K1CORE_PUBLIC_KEY_BYTES);
}

k1core_status k1core_sign(k1core_device *device, uint8_t signature[K1CORE_SIGNATURE_BYTES],
                          uint8_t *recovery_id, const k1core_key *key, const uint8_t *digest,
                          size_t digest_length, const uint8_t *entropy) {
  const k1core_operand operands[] = {{K1CORE_REG_DIGEST, digest}, {K1CORE_REG_ENTROPY, entropy}};
  k1core_job job;
  k1core_status status;
  if (!is_ready(device) || !signature || !key || !digest) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_prepare_job(&job, entropy ? K1CORE_CODE_SIGN_WITH_ENTROPY : K1CORE_CODE_SIGN, key->slot,
                     operands, entropy ? 2 : 1);
  status = digest_length == K1CORE_NUMBER_BYTES ? run_on_key(device, &job, signature, 2, key)
                                                : K1CORE_ERROR_DIGEST_LENGTH;
  if (recovery_id) {
    *recovery_id = status == K1CORE_OK ? job.recovery_id : 0;
  }
  return wipe_on_failure(status, signature, K1CORE_SIGNATURE_BYTES);
}

k1core_status k1core_verify(k1core_device *device,
                            const uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES],
                            const uint8_t *digest, size_t digest_length,
                            const uint8_t signature[K1CORE_SIGNATURE_BYTES], bool strict) {
  if (!is_ready(device) || !public_key || !digest || !signature) {
    return K1CORE_ERROR_ARGUMENT;
  }
  if (public_key[0] != SEC1_UNCOMPRESSED) {
    return K1CORE_ERROR_BAD_POINT;
  }
  const k1core_operand operands[] = {
      {K1CORE_REG_DIGEST, digest},
      {K1CORE_REG_POINT_X, public_key + 1},
      {K1CORE_REG_POINT_Y, public_key + 1 + K1CORE_NUMBER_BYTES},
      {K1CORE_REG_SIGNATURE_R, signature},
      {K1CORE_REG_SIGNATURE_S, signature + K1CORE_NUMBER_BYTES},
  };
  k1core_job job;
  k1core_prepare_job(&job, strict ? K1CORE_CODE_VERIFY_LOW_S : K1CORE_CODE_VERIFY, 0, operands,
                     COUNT(operands));
  return digest_length == K1CORE_NUMBER_BYTES ? run_locked(device, &job)
                                              : K1CORE_ERROR_DIGEST_LENGTH;
}

k1core_status k1core_exchange(k1core_device *device, uint8_t shared[K1CORE_NUMBER_BYTES],
                              const k1core_key *key, const uint8_t peer[K1CORE_PUBLIC_KEY_BYTES]) {
  if (!is_ready(device) || !shared || !key || !peer) {
    return K1CORE_ERROR_ARGUMENT;
  }
  const k1core_operand operands[] = {
      {K1CORE_REG_POINT_X, peer + 1},
      {K1CORE_REG_POINT_Y, peer + 1 + K1CORE_NUMBER_BYTES},
  };
  k1core_job job;
  k1core_prepare_job(&job, K1CORE_CODE_EXCHANGE, key->slot, operands, COUNT(operands));
  const k1core_status status = peer[0] == SEC1_UNCOMPRESSED
                                   ? run_on_key(device, &job, shared, 1, key)
                                   : K1CORE_ERROR_BAD_POINT;
  return wipe_on_failure(status, shared, K1CORE_NUMBER_BYTES);
}
