/* Starting a task, for k1core_operations.c. Internal to the driver. */
#ifndef K1CORE_TASK_H
#define K1CORE_TASK_H

#include "k1core.h"

/* Describes a task that is not running: the command `code`, on the key in `slot`. */
void k1core_prepare_task(k1core_task *task, uint32_t code, uint8_t slot, uint8_t *results);

/* Starts it unless `objection` is a failure. The status is as for k1core_start_sign. */
k1core_status k1core_launch(k1core_task *task, k1core_device *device,
                            const uint8_t *const *operands, k1core_status objection);

#endif
