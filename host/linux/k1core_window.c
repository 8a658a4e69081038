#include "k1core_window.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "k1core_registers.h"

#define NODE_PREFIX "k1core"
#define WORD_BYTES 4u
#define TIMEOUT_MS 5000u
/* After this the driver polls anyway, so a lost interrupt costs time and nothing else. */
#define INTERRUPT_WAIT_MS 10

/* UG585: the ports GP0 and GP1, and the system-level control registers. */
#define FABRIC_START 0x40000000u
#define FABRIC_END 0xc0000000u
#define SLCR_ADDRESS 0xf8000000u
#define SLCR_FCLK0_GATE 0x178u      /* Bit 0 stops the clock. */
#define SLCR_FABRIC_RESETS 0x240u   /* Bit 0 holds the design in reset. */
#define SLCR_LEVEL_SHIFTERS 0x900u
#define ALL_LEVEL_SHIFTERS 0xfu

static bool parse_hex(uint64_t *number, const char *text, char terminator) {
  char *end;
  if (text[0] != '0' || tolower((unsigned char)text[1]) != 'x') {
    return false;
  }
  errno = 0;
  *number = strtoull(text, &end, 16);
  return errno == 0 && *end == terminator;
}

bool k1core_window_parse(k1core_window *window, const k1core_system *system, const char *name) {
  const size_t prefix = strlen("uio:");
  *window = (k1core_window){.interrupt = -1};
  if (strncmp(name, "uio:", prefix) == 0 && name[prefix]) {
    window->uio_path = name + prefix;
    return true;
  }
  if (strncmp(name, "mem:", prefix) != 0 || !parse_hex(&window->address, name + prefix, '\0')) {
    return k1core_system_fail(system, "expected a name like uio:/dev/uio0 or mem:0x43c00000");
  }
  if (window->address < FABRIC_START || window->address >= FABRIC_END ||
      window->address % K1CORE_WINDOW_BYTES) {
    return k1core_system_fail(system, "a core's address is a multiple of %#x from %#x to below %#x",
                              K1CORE_WINDOW_BYTES, FABRIC_START, FABRIC_END);
  }
  return true;
}

static bool read_map_attribute(const k1core_system *system, uint64_t *number, const char *device,
                               const char *attribute) {
  char path[PATH_MAX];
  char text[32];
  (void)snprintf(path, sizeof path, "/sys/class/uio/%.*s/maps/map0/%s", NAME_MAX, device,
                 attribute);
  return (k1core_system_read(system, text, sizeof text, path) > 0 &&
          parse_hex(number, text, '\n')) ||
         k1core_system_fail(system, "it is not a UIO device with registers: no number in %s", path);
}

/* A device tree may describe another design's hardware at the core's address, as PYNQ's does. */
static bool require_our_node(const k1core_system *system, const char *device) {
  char path[PATH_MAX];
  char name[64];
  (void)snprintf(path, sizeof path, "/sys/class/uio/%.*s/name", NAME_MAX, device);
  if (k1core_system_read(system, name, sizeof name, path) < 0) {
    return errno == ENOENT;
  }
  name[strcspn(name, "\n")] = '\0';
  return strncmp(name, NODE_PREFIX, strlen(NODE_PREFIX)) == 0 ||
         k1core_system_fail(system, "it is the device '%s', and the core's name begins with "
                                    NODE_PREFIX, name);
}

static bool locate_uio(k1core_window *window, const k1core_system *system) {
  char rooted[PATH_MAX];
  char resolved[PATH_MAX]; /* The name may be a link that udev made. */
  uint64_t size = 0;
  if (!k1core_system_path(system, rooted, window->uio_path) || !realpath(rooted, resolved)) {
    return k1core_system_fail(system, "%s", strerror(errno));
  }
  const char *device = strrchr(resolved, '/') + 1;
  return read_map_attribute(system, &window->address, device, "addr") &&
         read_map_attribute(system, &size, device, "size") && require_our_node(system, device) &&
         (size >= K1CORE_WINDOW_BYTES ||
          k1core_system_fail(system, "its registers span under %u bytes", K1CORE_WINDOW_BYTES));
}

/* On any other machine these addresses may be anything, memory included. */
bool k1core_window_locate(k1core_window *window, const k1core_system *system) {
  return window->uio_path ? locate_uio(window, system)
                          : k1core_system_is_zynq(system) ||
                                k1core_system_fail(system, "this machine is not a Zynq-7000");
}

/* A kernel with no FPGA manager cannot tell, and its design came from the boot loader. */
static bool require_design(const k1core_system *system) {
  char state[64];
  if (k1core_system_read(system, state, sizeof state, "/sys/class/fpga_manager/fpga0/state") < 0) {
    return errno == ENOENT;
  }
  state[strcspn(state, "\n")] = '\0';
  return strcmp(state, "operating") == 0 ||
         k1core_system_fail(system, "no design is loaded (the FPGA's state is '%s'); run k1core "
                                    "deploy", state);
}

static void *map(const k1core_system *system, int descriptor, uint64_t offset, int protection) {
  void *page = mmap(NULL, K1CORE_WINDOW_BYTES, protection, MAP_SHARED, descriptor, (off_t)offset);
  if (page == MAP_FAILED) {
    k1core_system_fail(system, "the registers cannot be mapped: %s", strerror(errno));
    return NULL;
  }
  return page;
}

static volatile uint32_t *word_at(void *page, uint32_t offset) {
  return (volatile uint32_t *)page + offset / WORD_BYTES;
}

static bool require_running_fabric(const k1core_system *system, int memory) {
  void *slcr = map(system, memory, SLCR_ADDRESS, PROT_READ);
  const char *fault = NULL;
  if (!slcr) {
    return false;
  }
  if (*word_at(slcr, SLCR_FCLK0_GATE) & 1u) {
    fault = "the fabric's clock is stopped";
  } else if (*word_at(slcr, SLCR_FABRIC_RESETS) & 1u) {
    fault = "the fabric is held in reset";
  } else if ((*word_at(slcr, SLCR_LEVEL_SHIFTERS) & ALL_LEVEL_SHIFTERS) != ALL_LEVEL_SHIFTERS) {
    fault = "the fabric's level shifters are off";
  }
  (void)munmap(slcr, K1CORE_WINDOW_BYTES);
  return !fault || k1core_system_fail(system, "%s; run k1core deploy", fault);
}

/* The kernel masks the interrupt each time that it fires. This fails if the device has none. */
static bool unmask(int uio) {
  const uint32_t enable = 1;
  return write(uio, &enable, sizeof enable) == sizeof enable;
}

/* UIO devices cannot share an interrupt. If another has the core's, `k1core deploy` notes its
 * number. Its registers are never mapped. Without it the driver polls. */
static int borrow_interrupt(const k1core_window *window, const k1core_system *system) {
  char path[64];
  char number[16];
  (void)snprintf(path, sizeof path, K1CORE_RUN_FOLDER "/%" PRIx64 ".interrupt", window->address);
  if (k1core_system_read(system, number, sizeof number, path) <= 0) {
    return -1;
  }
  (void)snprintf(path, sizeof path, "/dev/uio%lu", strtoul(number, NULL, 10));
  int lender = k1core_system_open(system, path, O_RDWR | O_NONBLOCK);
  if (lender >= 0 && !unmask(lender)) {
    k1core_system_close(&lender);
  }
  return lender;
}

bool k1core_window_map(k1core_window *window, const k1core_system *system) {
  const char *path = window->uio_path ? window->uio_path : "/dev/mem";
  if (!require_design(system)) {
    return false;
  }
  /* O_SYNC asks /dev/mem for an uncached mapping. */
  int device = k1core_system_open(system, path, O_RDWR | O_SYNC | O_NONBLOCK);
  if (device < 0) {
    return false;
  }
  if (window->uio_path) {
    window->registers = map(system, device, 0, PROT_READ | PROT_WRITE);
  } else if (require_running_fabric(system, device)) {
    window->registers = map(system, device, window->address, PROT_READ | PROT_WRITE);
  }
  if (window->registers && window->uio_path && unmask(device)) {
    window->interrupt = device;
  } else {
    k1core_system_close(&device);
    window->interrupt = window->uio_path ? borrow_interrupt(window, system) : -1;
  }
  return window->registers != NULL;
}

void k1core_window_unmap(k1core_window *window) {
  if (window->registers) {
    (void)munmap(window->registers, K1CORE_WINDOW_BYTES);
  }
  window->registers = NULL;
  k1core_system_close(&window->interrupt);
}

static bool reaches(const k1core_window *window, uint32_t offset) {
  return window->registers && offset < K1CORE_WINDOW_BYTES && offset % WORD_BYTES == 0;
}

bool k1core_window_read(const k1core_window *window, uint32_t *value, uint32_t offset) {
  if (!reaches(window, offset)) {
    return false;
  }
  *value = *word_at(window->registers, offset);
  return true;
}

bool k1core_window_write(const k1core_window *window, uint32_t offset, uint32_t value) {
  if (!reaches(window, offset)) {
    return false;
  }
  *word_at(window->registers, offset) = value;
  return true;
}

/* The interrupt is a level, so one that rose before it was unmasked is not lost. */
bool k1core_window_wait(const k1core_window *window) {
  struct pollfd event = {.fd = window->interrupt, .events = POLLIN};
  uint32_t count;
  if (window->interrupt < 0) {
    k1core_system_nap();
    return true;
  }
  if (!unmask(window->interrupt)) {
    return false;
  }
  const int ready = poll(&event, 1, INTERRUPT_WAIT_MS);
  if (ready <= 0) {
    return ready == 0 || errno == EINTR;
  }
  const ssize_t length = read(window->interrupt, &count, sizeof count);
  return length == sizeof count || (length < 0 && (errno == EAGAIN || errno == EINTR));
}

uint32_t k1core_window_poll_limit(const k1core_window *window) {
  return window->interrupt < 0 ? TIMEOUT_MS * 1000u / K1CORE_NAP_MICROSECONDS
                               : TIMEOUT_MS / INTERRUPT_WAIT_MS;
}
