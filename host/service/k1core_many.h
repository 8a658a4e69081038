/* Many operations of one kind, spread over several signing cores by one thread. Freestanding C99.
 *
 * The rules and statuses are those of k1core.h, but no pointer may be null, and no output may
 * overlap an input. `devices` names 1 to K1CORE_MAX_CORES different cores for one curve. An array
 * holds `count` items end to end, and each digest has K1CORE_NUMBER_BYTES.
 *
 * The first failure ends the call, once the operations that are under way have ended.
 */
#ifndef K1CORE_MANY_H
#define K1CORE_MANY_H

#include "k1core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As k1core_sign with no entropy. `keys` names the same key in each of the devices. */
k1core_status k1core_sign_many(k1core_device *const *devices, size_t device_count,
                               uint8_t *signatures, uint8_t *recovery_ids,
                               const k1core_key *const *keys, const uint8_t *digests, size_t count);

/* As k1core_verify. Each verdict is K1CORE_OK, K1CORE_NOT_VALID or K1CORE_ERROR_BAD_POINT, none of
 * which fails the call. If the call does fail, every verdict is its status. */
k1core_status k1core_verify_many(k1core_device *const *devices, size_t device_count,
                                 k1core_status *verdicts, const uint8_t *public_keys,
                                 const uint8_t *digests, const uint8_t *signatures, size_t count,
                                 bool strict);

#ifdef __cplusplus
}
#endif

#endif
