/* The known-answer test of every command. */
#include "k1core_self_test.h"

#include "k1core_job.h"
#include "k1core_known_answers.h"

typedef struct self_test {
  k1core_device *device;
  k1core_key key;
  k1core_status status;
  const char *failed_step;
  uint32_t signing_cycles; /* Of the last signature. */
} self_test;

static bool equal(const uint8_t *left, const uint8_t *right, size_t length) {
  uint8_t difference = 0;
  for (size_t i = 0; i < length; i++) {
    difference |= (uint8_t)(left[i] ^ right[i]);
  }
  return difference == 0;
}

/* Whether a status tells of the core's arithmetic, as opposed to the way there. */
static bool is_verdict(k1core_status status) {
  return status == K1CORE_OK || status == K1CORE_NOT_VALID || status == K1CORE_ERROR_BAD_KEY ||
         status == K1CORE_ERROR_BAD_POINT || status == K1CORE_ERROR_BAD_NONCE ||
         status == K1CORE_ERROR_NO_KEY || status == K1CORE_ERROR_NOT_PERMITTED;
}

/* Keeps the first failure. Returns whether this step passed. */
static bool check(self_test *test, const char *step, k1core_status status, bool right) {
  if (!right && test->status == K1CORE_OK) {
    test->status = is_verdict(status) ? K1CORE_ERROR_SELF_TEST : status;
    test->failed_step = step;
  }
  return right;
}

static bool loads(self_test *test, const char *step, const uint8_t *secret, k1core_status wanted) {
  const k1core_status status = k1core_load_key(
      test->device, &test->key, secret, K1CORE_MAY_SIGN | K1CORE_MAY_EXCHANGE | K1CORE_UNCHECKED);
  return check(test, step, status, status == wanted);
}

static bool derives_public_key(self_test *test) {
  uint8_t point[K1CORE_PUBLIC_KEY_BYTES];
  const k1core_status status = k1core_public_key(test->device, point, &test->key);
  return check(test, "public key", status,
               status == K1CORE_OK && equal(point, known_public_key, sizeof point));
}

/* `wanted` is r, s and the recovery id. */
static bool signs(self_test *test, const char *step, const uint8_t *entropy,
                  const uint8_t *wanted) {
  uint8_t made[K1CORE_SIGNATURE_BYTES + 1];
  const k1core_status status = k1core_sign(test->device, made, &made[K1CORE_SIGNATURE_BYTES],
                                           &test->key, known_digest, sizeof known_digest, entropy);
  test->signing_cycles = test->device->last_cycles;
  return check(test, step, status, status == K1CORE_OK && equal(made, wanted, sizeof made));
}

static bool verifies(self_test *test, const char *step, const uint8_t *point,
                     const uint8_t *signature, bool strict, k1core_status wanted) {
  const k1core_status status =
      k1core_verify(test->device, point, known_digest, sizeof known_digest, signature, strict);
  return check(test, step, status, status == wanted);
}

static bool exchanges(self_test *test) {
  uint8_t shared[K1CORE_NUMBER_BYTES];
  k1core_status status = k1core_exchange(test->device, shared, &test->key, known_peer);
  if (!check(test, "ECDH", status,
             status == K1CORE_OK && equal(shared, known_shared, sizeof shared))) {
    return false;
  }
  status = k1core_exchange(test->device, shared, &test->key, known_off_curve);
  return check(test, "ECDH with a point off the curve", status, status == K1CORE_ERROR_BAD_POINT);
}

static bool run_steps(self_test *test) {
  return loads(test, "load a key out of range", known_order, K1CORE_ERROR_BAD_KEY) &&
         loads(test, "load a key", known_secret, K1CORE_OK) && derives_public_key(test) &&
         signs(test, "sign", NULL, known_signature) &&
         signs(test, "sign with entropy", known_entropy, known_entropy_signature) &&
         verifies(test, "verify a high s", known_public_key, known_high_s, false, K1CORE_OK) &&
         verifies(test, "verify under the wrong key", known_peer, known_signature, false,
                  K1CORE_NOT_VALID) &&
         verifies(test, "verify strictly", known_public_key, known_signature, true, K1CORE_OK) &&
         verifies(test, "verify a high s strictly", known_public_key, known_high_s, true,
                  K1CORE_NOT_VALID) &&
         exchanges(test);
}

static void erases(self_test *test) {
  k1core_key stale;
  uint8_t point[K1CORE_PUBLIC_KEY_BYTES];
  stale.slot = test->key.slot;
  stale.loaded = test->key.loaded;
  k1core_status status = k1core_erase_key(test->device, &test->key);
  if (!check(test, "erase the key", status, status == K1CORE_OK)) {
    (void)k1core_erase_key(test->device, &test->key); /* Nobody else has a handle to it. */
    return;
  }
  status = k1core_public_key(test->device, point, &stale);
  (void)check(test, "use the erased key", status, status == K1CORE_ERROR_NO_KEY);
}

/* After the other steps. Only the cycles show whether the second run takes place. */
static bool signs_checked(self_test *test) {
  const uint32_t unchecked_cycles = test->signing_cycles;
  const k1core_status status =
      k1core_load_key(test->device, &test->key, known_secret, K1CORE_MAY_SIGN);
  return check(test, "load a checked key", status, status == K1CORE_OK) &&
         signs(test, "sign, checked", NULL, known_signature) &&
         check(test, "sign twice", K1CORE_OK, test->signing_cycles > unchecked_cycles);
}

/* With the lock held throughout, so that nobody finds the borrowed slot taken. The steps go through
 * the public functions, on a copy of `device` that neither locks nor asks for a self test. */
static k1core_status run(k1core_device *device, const char **failed_step) {
  k1core_device copy;
  self_test test;
  copy.transport = device->transport;
  copy.version = device->version;
  copy.slots = device->slots;
  copy.last_cycles = device->last_cycles;
  copy.owners = device->owners;
  copy.failed_step = NULL;
  copy.tested = false;
  copy.in_self_test = true;
  test.device = &copy;
  test.key.slot = 0;
  test.key.loaded = false;
  test.status = K1CORE_OK;
  test.failed_step = NULL;
  test.signing_cycles = 0;

  (void)run_steps(&test);
  erases(&test);
  if (test.status == K1CORE_OK) {
    (void)signs_checked(&test);
    erases(&test);
  }
  device->last_cycles = copy.last_cycles;
  device->tested = test.status == K1CORE_OK;
  /* A fault that comes and goes is the kind that leaks a key, so no later pass makes up for it. */
  device->failed_step = test.status == K1CORE_ERROR_SELF_TEST ? test.failed_step : NULL;
  *failed_step = test.failed_step;
  return test.status;
}

/* Reset disables the interrupt, and no driver does. */
static k1core_status notice_reset(k1core_device *device) {
  uint32_t interrupt = 0;
  const k1core_status status = k1core_read_register(device, &interrupt, K1CORE_REG_INTERRUPT);
  if (status != K1CORE_OK || interrupt & K1CORE_INTERRUPT_ENABLE_MASK) {
    return status;
  }
  device->tested = false;
  return k1core_write_register(device, K1CORE_REG_INTERRUPT, K1CORE_INTERRUPT_ENABLE_MASK);
}

static k1core_status examine(k1core_device *device, const char **failed_step, bool afresh) {
  *failed_step = device->failed_step;
  if (device->failed_step) {
    return K1CORE_ERROR_SELF_TEST;
  }
  k1core_status status = k1core_check_identity(device);
  if (status == K1CORE_ERROR_IDENTITY) {
    device->tested = false;
  } else if (status == K1CORE_OK && device->transport->uses_interrupt) {
    status = notice_reset(device);
  }
  if (status != K1CORE_OK) {
    *failed_step = "read the identity";
    return status;
  }
  return device->tested && !afresh ? K1CORE_OK : run(device, failed_step);
}

k1core_status k1core_require_self_test(k1core_device *device) {
  const char *step;
  return device->in_self_test ? K1CORE_OK : examine(device, &step, false);
}

k1core_status k1core_self_test(k1core_device *device, const char **failed_step) {
  const char *step = "take the lock";
  if (!device || !device->transport) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_status status = k1core_lock(device);
  if (status == K1CORE_OK) {
    status = examine(device, &step, true);
    k1core_unlock(device);
  }
  if (failed_step) {
    *failed_step = step;
  }
  return status;
}
