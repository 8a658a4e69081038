/* Preloaded, this hands a program's dealings with the files under K1CORE_SYSROOT to board.py.
 *
 * A mapping of a device is a page without access. Each fault on it is decoded and sent on, so the
 * product's own loads and stores are what reaches the RTL. Any but an aligned word aborts.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "decode.h"

#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))
#define PAGE 4096
#define MAX_PAGES 1024
#define MAX_FILES 1024

static struct {
  uintptr_t start;
  uint64_t physical;
  bool writable;
} pages[MAX_PAGES];
static atomic_int page_count;

/* For each descriptor that is a UIO device, one more than its number. */
static int uio_of[MAX_FILES];

static void require(bool condition, const char *rule) {
  if (!condition) {
    dprintf(STDERR_FILENO, "stand-in: %s\n", rule);
    abort();
  }
}

/* What follows the root in `path`, if that begins with `prefix`. */
static const char *under(const char *path, const char *prefix) {
  const char *root = getenv("K1CORE_SYSROOT");
  const size_t length = strlen(root);
  const bool inside =
      !strncmp(path, root, length) && !strncmp(path + length, prefix, strlen(prefix));
  return inside ? path + length + 1 : NULL;
}

static const char *path_of(char *path, int descriptor) {
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = '\0';
  return path;
}

/* The device's number, or -1. */
static int uio_number(int descriptor) {
  char path[PATH_MAX];
  const bool is_socket = descriptor >= 0 && !strncmp(path_of(path, descriptor), "socket:", 7);
  return is_socket && descriptor < MAX_FILES ? uio_of[descriptor] - 1 : -1;
}

static int dial(const char *request) {
  struct sockaddr_un board = {.sun_family = AF_UNIX};
  snprintf(board.sun_path, sizeof board.sun_path, "%s/socket", getenv("K1CORE_SYSROOT"));
  const int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  require(connect(line, (struct sockaddr *)&board, sizeof board) == 0, "the board must be there");
  send(line, request, strlen(request), 0);
  return line;
}

/* A negative answer is an error number. */
static int64_t ask(const char *format, ...) {
  char request[PATH_MAX];
  int64_t answer;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(request, sizeof request, format, arguments);
  va_end(arguments);
  const int line = dial(request);
  /* No signal interrupts a real access. */
  const ssize_t length = TEMP_FAILURE_RETRY(recv(line, &answer, sizeof answer, 0));
  require(length == sizeof answer, "the board must answer");
  close(line);
  errno = answer < 0 ? (int)-answer : errno;
  return answer < 0 ? -1 : answer;
}

static void on_fault(int number, siginfo_t *fault, void *context) {
  const uintptr_t address = (uintptr_t)fault->si_addr;
  int page = page_count - 1;
  while (page >= 0 && address - pages[page].start >= PAGE) page--;
  require(number == SIGSEGV && page >= 0, "a fault must be on a device's page");

  const word_access access = step_over(context);
  require(access.operand && address % 4 == 0, "an access must be one word");
  const uint64_t physical = pages[page].physical + address % PAGE;
  if (access.loads) {
    *access.operand = (unsigned long)ask("read %" PRIu64, physical);
  } else {
    require(pages[page].writable, "a store needs a writable mapping");
    ask("write %" PRIu64 " %" PRIu32, physical, (uint32_t)*access.operand);
  }
}

void *mmap64(void *hint, size_t length, int protection, int flags, int descriptor, off64_t offset) {
  char path[PATH_MAX];
  const int uio = uio_number(descriptor);
  if (descriptor < 0 || (uio < 0 && !under(path_of(path, descriptor), "/dev/mem"))) {
    return NEXT(mmap64)(hint, length, protection, flags, descriptor, offset);
  }
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  void *start = NEXT(mmap64)(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int page = page_count++;
  require(page < MAX_PAGES && length == PAGE && flags & MAP_SHARED, "a mapping is one shared page");
  pages[page].physical = (uint64_t)(offset + (uio < 0 ? 0 : ask("map %d", uio)));
  pages[page].writable = protection & PROT_WRITE;
  pages[page].start = (uintptr_t)start;
  sigaction(SIGSEGV, &action, NULL);
  return start;
}

/* A UIO device is a connection: a word written unmasks the interrupt, and one to read counts it. */
int open64(const char *path, int flags, ...) {
  char resolved[PATH_MAX];
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  require(strcmp(path, "/dev/mem") && strncmp(path, "/dev/uio", 8), "no real device is opened");
  if (!realpath(path, resolved) || !under(resolved, "/dev/uio")) {
    return NEXT(open64)(path, flags, mode);
  }
  if (access(resolved, R_OK | W_OK) != 0) {
    return -1;
  }
  const int number = atoi(strrchr(resolved, '/') + strlen("/uio"));
  char request[32];
  snprintf(request, sizeof request, "uio %d", number);
  const int line = dial(request);
  require(line < MAX_FILES, "few files are open");
  uio_of[line] = 1 + number;
  return line;
}

ssize_t write(int descriptor, const void *data, size_t length) {
  char path[PATH_MAX];
  const char *attribute = under(path_of(path, descriptor), "/sys/");
  const int uio = uio_number(descriptor);
  if (uio >= 0 && ask("require_interrupt %d", uio) < 0) {
    return -1;
  }
  if (!attribute) {
    return NEXT(write)(descriptor, data, length);
  }
  return ask("store %s %.*s", attribute, (int)length, data) < 0 ? -1 : (ssize_t)length;
}

int close(int descriptor) {
  if (descriptor >= 0 && descriptor < MAX_FILES) uio_of[descriptor] = 0;
  return NEXT(close)(descriptor);
}

int mkdir(const char *path, mode_t mode) {
  const char *item = under(path, "/sys/");
  return item ? (int)ask("mkdir %s", item) : NEXT(mkdir)(path, mode);
}

int rmdir(const char *path) {
  const char *item = under(path, "/sys/");
  return item ? (int)ask("rmdir %s", item) : NEXT(rmdir)(path);
}
