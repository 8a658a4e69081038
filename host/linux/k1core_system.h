/* Paths, small files and failure texts. Internal to the Linux transports, and included first. */
#ifndef K1CORE_SYSTEM_H
#define K1CORE_SYSTEM_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* Open file description locks */
#endif
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 /* Addresses from 2 GiB are offsets in /dev/mem. */

#include <sys/types.h>

#include "k1core_linux.h"

#define K1CORE_RUN_FOLDER "/run/k1core"

typedef struct k1core_system {
  const char *root; /* Never null. */
  char *reason;     /* K1CORE_REASON_BYTES */
} k1core_system;

/* Sets the reason, and returns false. */
bool k1core_system_fail(const k1core_system *system, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Puts the root before an absolute `path`. `rooted` has PATH_MAX bytes. Sets errno on failure. */
bool k1core_system_path(const k1core_system *system, char *rooted, const char *path);

/* As open(2), closed on exec. A failure sets both errno and the reason. */
int k1core_system_open(const k1core_system *system, const char *path, int flags);

/* Up to `size` - 1 bytes and a terminator. Gives their number, or fails as k1core_system_open. */
ssize_t k1core_system_read(const k1core_system *system, char *text, size_t size, const char *path);

/* Leaves the reason undefined. */
bool k1core_system_is_zynq(const k1core_system *system);

/* Closes an open `*descriptor`, and sets it to -1. Safe in the child of a fork. */
void k1core_system_close(int *descriptor);

/* A signal may cut it short. */
void k1core_system_nap(void);
#define K1CORE_NAP_MICROSECONDS 50

#endif
