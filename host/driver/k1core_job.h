/* One command on the core, from its operands to its results. Internal to the driver. */
#ifndef K1CORE_JOB_H
#define K1CORE_JOB_H

#include "k1core.h"
#include "k1core_registers.h"
#include "k1wide_registers.h"

#define RETURN_ON_FAILURE(call)       \
  do {                                \
    k1core_status failure_ = (call);  \
    if (failure_ != K1CORE_OK) {      \
      return failure_;                \
    }                                 \
  } while (0)

/* A field of a register's value, by its name in k1core_registers.h. */
#define K1CORE_FIELD(value, name) (((value) & K1CORE_##name##_MASK) >> K1CORE_##name##_SHIFT)

/* Whether this build leaves out every curve but secp256k1, and every command after version 1.1. */
#ifdef K1CORE_MINIMAL
#define K1CORE_IS_MINIMAL true
#else
#define K1CORE_IS_MINIMAL false
#endif
/* The first version that has checked keys. */
#define K1CORE_OLDEST_MINOR 1u

/* Whether it has the wide core's interface. */
static inline bool k1core_is_wide(const k1core_device *device) {
  return !K1CORE_IS_MINIMAL && (device->curve == K1CORE_WIDE || device->curve == K1CORE_B233);
}

/* What a job needs of a row of K1CORE_EACH_COMMAND. */
typedef struct k1core_command {
  uint16_t outcomes;    /* A bit for each that the driver can provoke. */
  uint8_t operands;     /* A bit for each that it reads. They follow each other from KEY on. */
  uint8_t result_count; /* 0 to 2 */
} k1core_command;

typedef struct k1core_job {
  const k1core_command *description;
  uint32_t command;               /* The value for COMMAND. */
  const uint8_t *const *operands; /* In their registers' order: K1CORE_NUMBER_BYTES, big-endian. */
  uint8_t *results;               /* RESULT_0, then RESULT_1, each big-endian. */
  uint8_t recovery_id;            /* Set on success. */
} k1core_job;

k1core_status k1core_read_register(const k1core_device *device, uint32_t *value, uint32_t offset);
k1core_status k1core_write_register(const k1core_device *device, uint32_t offset, uint32_t value);

/* Reads one register. K1CORE_ERROR_IDENTITY for anything but a k1core, and K1CORE_ERROR_UNSUPPORTED
 * for one that has another curve than `device`. */
k1core_status k1core_check_identity(const k1core_device *device);

/* Here and below, `code` is a K1CORE_CODE_*. */
bool k1core_offers(const k1core_device *device, uint32_t code);

/* The job has nowhere to put results yet. */
void k1core_prepare_job(k1core_job *job, uint32_t code, uint32_t slot,
                        const uint8_t *const *operands);

/* k1core_unlock follows each of these two that succeeded. K1CORE_BUSY if a task has the device, and
 * from the second also if the lock would have to be waited for. */
k1core_status k1core_lock(const k1core_device *device);
k1core_status k1core_try_lock(const k1core_device *device);
void k1core_unlock(const k1core_device *device);

/* The steps of a command that are the same on every core, for which the caller holds the lock.
 * Operands and COMMAND are written after the first. `state` is STATUS, and `cycles` CYCLES, as they
 * were read before the results. k1core_abandon follows any failure from the first step on. */
k1core_status k1core_begin_command(const k1core_device *device);
k1core_status k1core_await_done(const k1core_device *device, uint32_t *state);
k1core_status k1core_end_command(k1core_device *device, uint32_t *state, uint32_t cycles);
void k1core_abandon(const k1core_device *device);
/* `outcomes` has a bit for each that the command can have. */
k1core_status k1core_interpret(uint32_t outcomes, uint32_t outcome);

/* Runs `job`, with the lock held by the caller. As far as the core still answers, it is left idle
 * and cleared whatever the status. A failure may leave part of the results written.
 * On a signing core it polls STATUS at most 3 * poll_limit + 1 times. */
k1core_status k1core_run_job(k1core_device *device, k1core_job *job);

/* The two halves of that. The first needs no results, and the second no operands. */
k1core_status k1core_start_job(const k1core_device *device, const k1core_job *job);
k1core_status k1core_finish_job(k1core_device *device, k1core_job *job);

#endif
