#include "k1core_system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool k1core_system_fail(const k1core_system *system, const char *format, ...) {
  const int cause = errno;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(system->reason, K1CORE_REASON_BYTES, format, arguments);
  va_end(arguments);
  errno = cause;
  return false;
}

bool k1core_system_path(const k1core_system *system, char *rooted, const char *path) {
  if (snprintf(rooted, PATH_MAX, "%s%s", path[0] == '/' ? system->root : "", path) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return false;
  }
  return true;
}

int k1core_system_open(const k1core_system *system, const char *path, int flags) {
  char rooted[PATH_MAX];
  const int descriptor =
      k1core_system_path(system, rooted, path) ? open(rooted, flags | O_CLOEXEC, 0660) : -1;
  if (descriptor < 0) {
    k1core_system_fail(system, "%s: %s", path, strerror(errno));
  }
  return descriptor;
}

ssize_t k1core_system_read(const k1core_system *system, char *text, size_t size, const char *path) {
  int descriptor = k1core_system_open(system, path, O_RDONLY);
  if (descriptor < 0) {
    return -1;
  }
  const ssize_t length = read(descriptor, text, size - 1);
  if (length < 0) {
    k1core_system_fail(system, "%s: %s", path, strerror(errno));
  } else {
    text[length] = '\0';
  }
  k1core_system_close(&descriptor);
  return length;
}

static bool mentions(const k1core_system *system, const char *path, const char *word) {
  char text[512];
  const ssize_t length = k1core_system_read(system, text, sizeof text, path);
  return length > 0 && memmem(text, (size_t)length, word, strlen(word));
}

/* Containers hide the device tree, but not the chip's family. */
bool k1core_system_is_zynq(const k1core_system *system) {
  return mentions(system, "/sys/firmware/devicetree/base/compatible", "xlnx,zynq-7000") ||
         mentions(system, "/sys/devices/soc0/family", "Xilinx Zynq\n");
}

void k1core_system_close(int *descriptor) {
  if (*descriptor >= 0) {
    (void)close(*descriptor);
  }
  *descriptor = -1;
}

void k1core_system_nap(void) {
  const struct timespec nap = {.tv_nsec = K1CORE_NAP_MICROSECONDS * 1000L};
  (void)nanosleep(&nap, NULL);
}
