/* The life of a task, which holds its core's lock from its start to its end. */
#include "k1core_task.h"

#include "k1core_calls.h"
#include "k1core_job.h"

/* The core confirms a result but not a refusal, so one is believed only when it is repeated. */
#define REFUSALS_BELIEVED 2u

void k1core_prepare_task(k1core_task *task, uint32_t code, uint8_t slot, uint8_t *results) {
  task->code = (uint8_t)code;
  task->slot = slot;
  task->refusals = 0;
  task->results = results;
  task->recovery_id = NULL;
  task->digest = NULL;
  task->entropy = NULL;
}

static void describe(k1core_job *job, const k1core_task *task, const uint8_t *const *operands) {
  k1core_prepare_job(job, task->code, task->slot, operands);
  job->results = task->results;
}

static k1core_status settle_outputs(const k1core_task *task, const k1core_job *job,
                                    k1core_status status) {
  if (task->recovery_id) {
    *task->recovery_id = status == K1CORE_OK ? job->recovery_id : 0;
  }
  return k1core_wipe_on_failure(status, job->results,
                                job->description->result_count * K1CORE_NUMBER_BYTES);
}

static k1core_status zero_outputs(const k1core_task *task, k1core_status failure) {
  k1core_job job;
  describe(&job, task, NULL);
  return settle_outputs(task, &job, failure);
}

static k1core_status end(k1core_task *task, k1core_status status) {
  k1core_device *device = task->device;
  task->device = NULL;
  device->has_task = false;
  (void)k1core_heeding(device, status);
  k1core_unlock(device);
  return status == K1CORE_OK ? status : zero_outputs(task, status);
}

static k1core_status start(k1core_task *task, const uint8_t *const *operands) {
  k1core_job job;
  describe(&job, task, operands);
  const k1core_status status =
      task->device->failed_step ? K1CORE_ERROR_SELF_TEST : k1core_start_job(task->device, &job);
  return status == K1CORE_OK ? status : end(task, status);
}

/* A minimal build has no room for tasks, so a plain form runs as one job. */
static k1core_status run_whole(const k1core_task *task, k1core_device *device,
                               const uint8_t *const *operands, k1core_status objection) {
  k1core_job job;
  k1core_status status = objection == K1CORE_OK ? k1core_lock(device) : objection;
  describe(&job, task, operands);
  if (status == K1CORE_OK) {
    status = device->failed_step ? K1CORE_ERROR_SELF_TEST
                                 : k1core_heeding(device, k1core_run_job(device, &job));
    k1core_unlock(device);
  }
  return settle_outputs(task, &job, status);
}

k1core_status k1core_launch(k1core_task *task, k1core_device *device,
                            const uint8_t *const *operands, k1core_status objection) {
  k1core_status status = objection;
  if (K1CORE_IS_MINIMAL) {
    return run_whole(task, device, operands, task->is_plain ? status : K1CORE_ERROR_UNSUPPORTED);
  }
  if (status == K1CORE_OK && k1core_is_wide(device)) {
    status = K1CORE_ERROR_UNSUPPORTED;
  } else if (status == K1CORE_OK) {
    status = task->waits_for_turn ? k1core_lock(device) : k1core_try_lock(device);
  }
  if (status != K1CORE_OK) {
    return status == K1CORE_BUSY ? status : zero_outputs(task, status);
  }
  task->device = device;
  device->has_task = true;
  return start(task, operands);
}

/* ECDSA whose first nonce was refused, on a core that can derive the second. */
static k1core_status sign_again(k1core_task *task) {
  const uint8_t *const operands[] = {task->digest, task->entropy};
  if (++task->refusals == REFUSALS_BELIEVED) {
    task->code = task->entropy ? K1CORE_CODE_SIGN_AGAIN_WITH_ENTROPY : K1CORE_CODE_SIGN_AGAIN;
  }
  RETURN_ON_FAILURE(start(task, operands));
  return K1CORE_BUSY;
}

/* Waits for the running command. K1CORE_BUSY if another has had to follow it. */
static k1core_status finish_command(k1core_task *task) {
  k1core_job job;
  describe(&job, task, NULL);
  const k1core_status status = k1core_finish_job(task->device, &job);
  if (status == K1CORE_ERROR_BAD_NONCE && task->digest && task->refusals < REFUSALS_BELIEVED &&
      k1core_offers(task->device, K1CORE_CODE_SIGN_AGAIN)) {
    return sign_again(task);
  }
  if (status == K1CORE_OK && task->refusals > 0 && task->refusals < REFUSALS_BELIEVED) {
    return end(task, K1CORE_ERROR_FAULT); /* The same command has given two answers. */
  }
  if (task->recovery_id) {
    *task->recovery_id = job.recovery_id;
  }
  return end(task, status);
}

static k1core_status give_up(k1core_task *task, k1core_status status) {
  k1core_abandon(task->device);
  return end(task, status);
}

static bool is_running(const k1core_task *task) { return task && task->device; }

k1core_status k1core_collect(k1core_task *task) {
  uint32_t state = 0;
  if (!is_running(task)) {
    return K1CORE_ERROR_ARGUMENT;
  }
  if (k1core_read_register(task->device, &state, K1CORE_REG_STATUS) != K1CORE_OK) {
    return give_up(task, K1CORE_ERROR_BUS);
  }
  /* A command that was lost is neither busy nor done, and the wait for it then times out. */
  return state & K1CORE_STATUS_BUSY_MASK ? K1CORE_BUSY : finish_command(task);
}

k1core_status k1core_await(k1core_task *task) {
  k1core_status status = K1CORE_ERROR_ARGUMENT;
  for (uint32_t commands = 0; commands <= REFUSALS_BELIEVED && is_running(task); commands++) {
    status = finish_command(task);
  }
  return status;
}

k1core_status k1core_cancel(k1core_task *task) {
  return is_running(task) ? give_up(task, K1CORE_ERROR_ABORTED) : K1CORE_ERROR_ARGUMENT;
}
