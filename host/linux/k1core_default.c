/* The names of devices: which one serves a user who names none, and which cores a name lists.
 * host/python/k1core/_machine.py agrees. */
#include "k1core_system.h"

#include <errno.h>
#include <string.h>

/* Written last by a deployment that succeeds. See host/python/k1core/_deploy/fabric_lock.py. */
#define DEVICE_FILE K1CORE_RUN_FOLDER "/device"

k1core_status k1core_linux_default_device(char name[K1CORE_NAME_BYTES],
                                          char reason[K1CORE_REASON_BYTES],
                                          const k1core_linux_options *options) {
  const k1core_system system = {.root = options && options->root ? options->root : "",
                                .reason = reason};
  if (!name || !reason) {
    return K1CORE_ERROR_ARGUMENT;
  }
  if (k1core_system_read(&system, name, K1CORE_NAME_BYTES, DEVICE_FILE) >= 0) {
    name[strcspn(name, "\n")] = '\0';
    return K1CORE_OK;
  }
  if (errno != ENOENT) {
    return K1CORE_ERROR_BUS;
  }
  if (k1core_system_is_zynq(&system)) {
    k1core_system_fail(&system, "no core is loaded on this board; run k1core deploy, or name a "
                                "device in K1CORE_DEVICE");
    return K1CORE_ERROR_BUS;
  }
  strcpy(name, "sim");
  return K1CORE_OK;
}

/* A path may have a comma of its own, so only one before another core's name parts the list. */
static size_t length_of_first(const char *names) {
  const char *end = names;
  while (*end && strncmp(end, ",uio:", 5) != 0 && strncmp(end, ",mem:", 5) != 0) {
    end++;
  }
  return (size_t)(end - names);
}

bool k1core_linux_core_name(char core[K1CORE_PATH_BYTES], const char *device, unsigned index) {
  for (; index > 0; index--) {
    device += length_of_first(device);
    if (!*device++) {
      return false;
    }
  }
  const size_t whole = length_of_first(device), length = whole < K1CORE_PATH_BYTES ? whole : 0;
  memcpy(core, device, length);
  core[length] = '\0';
  return true;
}
