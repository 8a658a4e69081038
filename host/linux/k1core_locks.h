/* The files in /run/k1core through which processes share the fabric, a core and its slots.
 * Internal to the Linux transports.
 *
 * Every lock belongs to an open file, so the kernel drops it when its holder dies, however that
 * happens, and two links in one process exclude each other as two processes do.
 */
#ifndef K1CORE_LOCKS_H
#define K1CORE_LOCKS_H

#include "k1core_system.h"

typedef struct k1core_locks {
  int fabric;        /* -1 if not open, as is the next. */
  int core;
  uint32_t my_slots; /* The kernel reports only the locks of others. */
} k1core_locks;

/* Keeps deployments out until k1core_locks_close. Fails during one, and after one that failed. */
bool k1core_locks_join_fabric(k1core_locks *locks, const k1core_system *system);

bool k1core_locks_open_core(k1core_locks *locks, const k1core_system *system, uint64_t address);

/* Only closes, so in the child of a fork it leaves the parent's locks. May be repeated. */
void k1core_locks_close(k1core_locks *locks);

/* Not once the core's file has been deleted, since newcomers then lock another one. */
bool k1core_locks_are_shared(const k1core_locks *locks);

/* A turn on the core. From here on, one thread at a time. A timeout of 0 tries once. */
bool k1core_locks_take_turn(const k1core_locks *locks, uint32_t timeout_ms);
void k1core_locks_end_turn(const k1core_locks *locks);

/* As in k1core_owners. */
bool k1core_locks_survey(const k1core_locks *locks, uint32_t *held, uint32_t *abandoned);
bool k1core_locks_claim(k1core_locks *locks, uint32_t slot);
void k1core_locks_release(k1core_locks *locks, uint32_t slot, bool wiped);

#endif
