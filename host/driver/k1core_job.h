/* One command on the core, from its operands to its results. Internal to the driver. */
#ifndef K1CORE_JOB_H
#define K1CORE_JOB_H

#include "k1core.h"
#include "k1core_registers.h"

/* A field of a register's value, by its name in k1core_registers.h. */
#define K1CORE_FIELD(value, name) (((value) & K1CORE_##name##_MASK) >> K1CORE_##name##_SHIFT)

typedef struct k1core_operand {
  uint32_t offset;
  const uint8_t *number; /* K1CORE_NUMBER_BYTES, big-endian */
} k1core_operand;

typedef struct k1core_job {
  uint32_t command; /* The value for COMMAND. */
  const k1core_operand *operands;
  size_t operand_count;
  uint8_t *results;    /* RESULT_0, then RESULT_1, each big-endian. */
  size_t result_count; /* 0 to 2 */
  uint8_t recovery_id; /* Set on success. */
} k1core_job;

k1core_status k1core_read_register(const k1core_device *device, uint32_t *value, uint32_t offset);
k1core_status k1core_write_register(const k1core_device *device, uint32_t offset, uint32_t value);

/* Reads one register. K1CORE_ERROR_IDENTITY for anything but a k1core. */
k1core_status k1core_check_identity(const k1core_device *device);

/* A job with no results. */
void k1core_prepare_job(k1core_job *job, uint32_t code, uint32_t slot,
                        const k1core_operand *operands, size_t operand_count);

/* k1core_unlock follows each k1core_lock that succeeded. */
k1core_status k1core_lock(const k1core_device *device);
void k1core_unlock(const k1core_device *device);

/* Runs `job`, with the lock held by the caller. As far as the core still answers, it is left idle
 * and cleared whatever the status. A failure may leave part of the results written.
 * Polls STATUS at most 3 * poll_limit + 1 times. */
k1core_status k1core_run_job(k1core_device *device, k1core_job *job);

#endif
