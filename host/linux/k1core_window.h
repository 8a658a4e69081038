/* The core's registers, mapped from a UIO device or /dev/mem. Internal to the Linux transports. */
#ifndef K1CORE_WINDOW_H
#define K1CORE_WINDOW_H

#include "k1core_system.h"

typedef struct k1core_window {
  const char *uio_path; /* Null for /dev/mem. Points into the name, so only until it is mapped. */
  uint64_t address;     /* Physical: the one name that a core has under both transports. */
  void *registers;      /* Null unless mapped. */
  int interrupt;        /* The UIO device that has the core's interrupt, or -1. */
} k1core_window;

/* Sets every field but a UIO device's address. False for a malformed name. */
bool k1core_window_parse(k1core_window *window, const k1core_system *system, const char *name);

/* Finds a UIO device's address; for /dev/mem, makes sure that this is a Zynq. Opens neither. */
bool k1core_window_locate(k1core_window *window, const k1core_system *system);

/* Refuses a fabric that is known not to answer, since one access to it would hang the processor. */
bool k1core_window_map(k1core_window *window, const k1core_system *system);

/* May be repeated. */
void k1core_window_unmap(k1core_window *window);

bool k1core_window_read(const k1core_window *window, uint32_t *value, uint32_t offset);
bool k1core_window_write(const k1core_window *window, uint32_t offset, uint32_t value);
bool k1core_window_wait(const k1core_window *window);

/* The number of waits that last five seconds. */
uint32_t k1core_window_poll_limit(const k1core_window *window);

#endif
