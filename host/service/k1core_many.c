#include "k1core_many.h"

#include "k1core_calls.h"

typedef struct batch {
  k1core_device *const *devices;
  size_t device_count, count;
  const uint8_t *digests;
  /* For signing, and otherwise null. */
  const k1core_key *const *keys;
  uint8_t *made, *recovery_ids;
  /* For verifying. */
  const uint8_t *public_keys, *signatures;
  k1core_status *verdicts;
  bool strict;
} batch;

static k1core_status start(const batch *work, k1core_task *task, size_t core, size_t item) {
  const uint8_t *digest = work->digests + item * K1CORE_NUMBER_BYTES;
  if (work->keys) {
    return k1core_start_sign(task, work->devices[core], work->made + item * K1CORE_SIGNATURE_BYTES,
                             work->recovery_ids + item, work->keys[core], digest,
                             K1CORE_NUMBER_BYTES, NULL);
  }
  return k1core_start_verify(task, work->devices[core],
                             work->public_keys + item * K1CORE_PUBLIC_KEY_BYTES, digest,
                             K1CORE_NUMBER_BYTES, work->signatures + item * K1CORE_SIGNATURE_BYTES,
                             work->strict);
}

/* Takes the status with which an item ended, and gives the batch's. */
static k1core_status note(const batch *work, size_t item, k1core_status ending,
                          k1core_status so_far) {
  if (!work->keys) {
    work->verdicts[item] = ending;
    ending = ending == K1CORE_NOT_VALID || ending == K1CORE_ERROR_BAD_POINT ? K1CORE_OK : ending;
  }
  return so_far == K1CORE_OK ? ending : so_far;
}

/* All items take the same time, so the cores end in the order in which they began. A core that
 * someone else has is passed over, unless this batch has none. */
static k1core_status run(const batch *work) {
  k1core_task tasks[K1CORE_MAX_CORES];
  size_t items[K1CORE_MAX_CORES], next = 0, running = 0;
  k1core_status status = K1CORE_OK;
  if (work->device_count == 0 || work->device_count > K1CORE_MAX_CORES) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_wipe(tasks, work->device_count * sizeof *tasks);
  for (size_t core = 0; running > 0 || (status == K1CORE_OK && next < work->count);
       core = core + 1 < work->device_count ? core + 1 : 0) {
    k1core_task *task = &tasks[core];
    if (task->device) {
      status = note(work, items[core], k1core_await(task), status);
      running--;
    }
    if (status == K1CORE_OK && next < work->count) {
      task->waits_for_turn = running == 0;
      const k1core_status started = start(work, task, core, next);
      if (started == K1CORE_OK) {
        items[core] = next++;
        running++;
      } else if (started != K1CORE_BUSY || task->waits_for_turn) {
        status = note(work, next++, started, status);
      }
    }
  }
  return status;
}

/* Field by field, because compilers turn a mostly zero initialiser into a call to memset. */
static void prepare(batch *work, k1core_device *const *devices, size_t device_count,
                    const uint8_t *digests, size_t count) {
  work->devices = devices;
  work->device_count = device_count;
  work->digests = digests;
  work->count = count;
  work->keys = NULL;
}

k1core_status k1core_sign_many(k1core_device *const *devices, size_t device_count,
                               uint8_t *signatures, uint8_t *recovery_ids,
                               const k1core_key *const *keys, const uint8_t *digests,
                               size_t count) {
  batch work;
  prepare(&work, devices, device_count, digests, count);
  work.keys = keys;
  work.made = signatures;
  work.recovery_ids = recovery_ids;
  const k1core_status status = k1core_wipe_on_failure(run(&work), recovery_ids, count);
  return k1core_wipe_on_failure(status, signatures, count * K1CORE_SIGNATURE_BYTES);
}

k1core_status k1core_verify_many(k1core_device *const *devices, size_t device_count,
                                 k1core_status *verdicts, const uint8_t *public_keys,
                                 const uint8_t *digests, const uint8_t *signatures, size_t count,
                                 bool strict) {
  batch work;
  prepare(&work, devices, device_count, digests, count);
  work.public_keys = public_keys;
  work.signatures = signatures;
  work.verdicts = verdicts;
  work.strict = strict;
  const k1core_status status = run(&work);
  for (size_t item = 0; status != K1CORE_OK && item < count; item++) {
    verdicts[item] = status;
  }
  return status;
}
