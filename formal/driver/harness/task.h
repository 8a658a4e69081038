/* The calls that start and end a task. A task that runs has the lock, and satisfies an invariant: each
 * start establishes it, and each later call is proved from any task that satisfies it. */
#ifndef TASK_H
#define TASK_H

#include "device.h"

static k1core_task task;

static bool is_output(const void *output, size_t size) {
  return __CPROVER_w_ok(output, size) && !__CPROVER_same_object(output, &device) &&
         !__CPROVER_same_object(output, &transport) && !__CPROVER_same_object(output, &owners) &&
         !__CPROVER_same_object(output, &task);
}

static bool can_sign_again(void) {
  const bool plain = task.code == K1CORE_CODE_SIGN || task.code == K1CORE_CODE_SIGN_AGAIN;
  const bool mixed = task.code == K1CORE_CODE_SIGN_WITH_ENTROPY ||
                     task.code == K1CORE_CODE_SIGN_AGAIN_WITH_ENTROPY;
  return __CPROVER_r_ok(task.digest, K1CORE_NUMBER_BYTES) &&
         (task.entropy ? mixed && __CPROVER_r_ok(task.entropy, K1CORE_NUMBER_BYTES) : plain);
}

static bool task_is_sound(void) {
  if (task.device != &device || !device.transport || k1core_is_wide(&device) ||
      task.code >= sizeof commands / sizeof *commands) {
    return false;
  }
  const size_t results = commands[task.code].result_count * K1CORE_NUMBER_BYTES;
  return (results == 0 || is_output(task.results, results)) &&
         (!task.recovery_id || is_output(task.recovery_id, 1)) &&
         (!task.digest || can_sign_again());
}

/* Null, or a task that is not running. */
static k1core_task *idle_task(void) {
  k1core_task any;
  any.device = NULL;
  task = any;
  return null_or(&task);
}

/* Null, or a task that is not running, or any that is. */
static k1core_task *begin_with_any_task(void) {
  (void)begin();
  k1core_task *given = idle_task();
  if (given && any_bool()) {
    task.device = &device;
    task.results = any_bool() ? any_bytes(K1CORE_NUMBER_BYTES) : any_bytes(K1CORE_SIGNATURE_BYTES);
    task.recovery_id = any_bytes(1);
    task.digest = any_bytes(K1CORE_NUMBER_BYTES);
    task.entropy = any_bytes(K1CORE_NUMBER_BYTES);
    __CPROVER_assume(task_is_sound());
    locked = transport.lock != NULL;
  }
  return given;
}

static void end_with_task(const k1core_device *given) {
  if (task.device) {
    CHECK(task_is_sound(), "a running task is sound");
    CHECK(has_turn(), "a running task has the lock");
    locked = false;
  }
  end(given);
}

void prove_k1core_collect(void) {
  const k1core_status status = k1core_collect(begin_with_any_task());
  end_with_task(&device);
  COVER_ENDINGS(status);
  COVER(status == K1CORE_BUSY && task.code == K1CORE_CODE_SIGN_AGAIN, "a second nonce is under way");
}

void prove_k1core_await(void) {
  const k1core_status status = k1core_await(begin_with_any_task());
  CHECK(!task.device, "the task has ended");
  end_with_task(&device);
  COVER_ENDINGS(status);
}

void prove_k1core_cancel(void) {
  const k1core_status status = k1core_cancel(begin_with_any_task());
  CHECK(!task.device, "the task has ended");
  end_with_task(&device);
  COVER(status == K1CORE_ERROR_ABORTED, "it ends a task");
}

#endif
