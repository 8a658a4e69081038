#include "k1core_locks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Users lock it shared, and `k1core deploy` exclusively. It has content from the start of a
 * deployment until its success. See host/python/k1core/_deploy/fabric_lock.py. */
#define FABRIC_FILE K1CORE_RUN_FOLDER "/fabric.lock"

/* In a core's file, byte n is locked by the holder of slot n, and is not zero from the claim until
 * the slot is wiped. So a key that was loaded some other way is never taken for abandoned.
 * Two more bytes are only locked. */
#define TURN_BYTE K1CORE_MAX_SLOTS
#define NEXT_TURN_BYTE (TURN_BYTE + 1)

static int open_lock_file(const k1core_system *system, const char *path) {
  char folder[PATH_MAX];
  if (!k1core_system_path(system, folder, K1CORE_RUN_FOLDER) ||
      (mkdir(folder, 0770) && errno != EEXIST)) {
    k1core_system_fail(system, "%s: %s", K1CORE_RUN_FOLDER, strerror(errno));
    return -1;
  }
  const int descriptor = k1core_system_open(system, path, O_RDWR | O_CREAT | O_NOFOLLOW);
  if (descriptor >= 0) {
    (void)fchmod(descriptor, 0660); /* Despite the umask. Only its owner can, or needs to. */
  }
  return descriptor;
}

bool k1core_locks_join_fabric(k1core_locks *locks, const k1core_system *system) {
  locks->fabric = open_lock_file(system, FABRIC_FILE);
  if (locks->fabric < 0) {
    return false;
  }
  if (flock(locks->fabric, LOCK_SH | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK
               ? k1core_system_fail(system, "a design is being deployed")
               : k1core_system_fail(system, "%s: %s", FABRIC_FILE, strerror(errno));
  }
  return lseek(locks->fabric, 0, SEEK_END) == 0 ||
         k1core_system_fail(system, "the last deployment did not succeed; run k1core deploy");
}

bool k1core_locks_open_core(k1core_locks *locks, const k1core_system *system, uint64_t address) {
  char path[64];
  (void)snprintf(path, sizeof path, K1CORE_RUN_FOLDER "/%" PRIx64 ".lock", address);
  locks->core = open_lock_file(system, path);
  return locks->core >= 0;
}

void k1core_locks_close(k1core_locks *locks) {
  k1core_system_close(&locks->core);
  k1core_system_close(&locks->fabric);
}

static struct flock one_byte(short type, uint32_t byte) {
  return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static bool set_lock(const k1core_locks *locks, short type, uint32_t byte) {
  struct flock range = one_byte(type, byte);
  return fcntl(locks->core, F_OFD_SETLK, &range) == 0;
}

static int64_t now_ms(void) {
  struct timespec now = {0};
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The kernel's own wait has no time limit, and the holder may have been stopped. */
static bool lock_before(const k1core_locks *locks, uint32_t byte, int64_t deadline_ms) {
  while (!set_lock(locks, F_WRLCK, byte)) {
    if ((errno != EAGAIN && errno != EACCES && errno != EINTR) || now_ms() >= deadline_ms) {
      return false;
    }
    k1core_system_nap();
  }
  return true;
}

bool k1core_locks_are_shared(const k1core_locks *locks) {
  struct stat status;
  return fstat(locks->core, &status) == 0 && status.st_nlink > 0;
}

/* Whoever waits holds the next turn, so a process that signs in a loop cannot keep it waiting. */
bool k1core_locks_take_turn(const k1core_locks *locks, uint32_t timeout_ms) {
  const int64_t deadline_ms = now_ms() + timeout_ms;
  if (!k1core_locks_are_shared(locks) || !lock_before(locks, NEXT_TURN_BYTE, deadline_ms)) {
    return false;
  }
  const bool taken = lock_before(locks, TURN_BYTE, deadline_ms);
  (void)set_lock(locks, F_UNLCK, NEXT_TURN_BYTE);
  return taken;
}

void k1core_locks_end_turn(const k1core_locks *locks) { (void)set_lock(locks, F_UNLCK, TURN_BYTE); }

bool k1core_locks_survey(const k1core_locks *locks, uint32_t *held, uint32_t *abandoned) {
  uint8_t unwiped[K1CORE_MAX_SLOTS] = {0}; /* The file may be shorter. */
  *held = locks->my_slots;
  *abandoned = 0;
  if (pread(locks->core, unwiped, sizeof unwiped, 0) < 0) {
    return false;
  }
  for (uint32_t slot = 0; slot < K1CORE_MAX_SLOTS; slot++) {
    struct flock holder = one_byte(F_WRLCK, slot);
    if (fcntl(locks->core, F_OFD_GETLK, &holder) != 0) {
      return false;
    }
    *held |= (uint32_t)(holder.l_type != F_UNLCK) << slot;
    *abandoned |= (uint32_t)(unwiped[slot] != 0) << slot;
  }
  *abandoned &= ~*held;
  return true;
}

static bool mark(const k1core_locks *locks, uint32_t slot, uint8_t unwiped) {
  return pwrite(locks->core, &unwiped, 1, slot) == 1;
}

bool k1core_locks_claim(k1core_locks *locks, uint32_t slot) {
  if (!mark(locks, slot, 1) || !set_lock(locks, F_WRLCK, slot)) {
    return false;
  }
  locks->my_slots |= 1u << slot;
  return true;
}

void k1core_locks_release(k1core_locks *locks, uint32_t slot, bool wiped) {
  if (wiped) {
    (void)mark(locks, slot, 0); /* A mark that stays only has the slot wiped once more. */
  }
  (void)set_lock(locks, F_UNLCK, slot);
  locks->my_slots &= ~(1u << slot);
}
