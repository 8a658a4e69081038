#define _GNU_SOURCE /* For secure_getenv. */
#include "k1core_link.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "k1core_sim.h"

#define PAUSE_NANOSECONDS 1000000
#define PAUSE_LIMIT 5000u

struct k1core_link {
  k1core_service service;
  k1core_device device;
  char *name;
  k1core_linux *hardware;
  pid_t connected_by;
  k1core_sim *simulator;
  void (*close_simulator)(k1core_sim *);
};

/* One for all links, so that a fork can wait for it: the child must not inherit half an operation,
 * or a mutex whose holder is not there. A board has one core, so little is lost. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;

static void take_turn(void) { (void)pthread_mutex_lock(&turn); }
static void end_turn(void) { (void)pthread_mutex_unlock(&turn); }
static void add_fork_handlers(void) { (void)pthread_atfork(take_turn, end_turn, end_turn); }

static k1core_status explain(k1core_status status, char *reason, const char *text) {
  (void)snprintf(reason, K1CORE_REASON_BYTES, "%s", status == K1CORE_OK ? "" : text);
  return status;
}

/* ISO C has no conversion from dlsym's result to a function pointer. */
static bool find_function(void *pointer, void *library, const char *name) {
  void *address = library ? dlsym(library, name) : NULL;
  memcpy(pointer, &address, sizeof address);
  return address != NULL;
}

/* The library is never unloaded, since Verilator leaves per-thread data that points into it. */
static k1core_status connect_simulator(k1core_link *link, char *reason) {
  k1core_sim *(*open_simulator)(void);
  const k1core_transport *(*transport_of)(k1core_sim *);
  void *library = dlopen(K1CORE_SIMULATOR_LIBRARY, RTLD_NOW);
  if (!find_function(&open_simulator, library, "k1core_sim_open") ||
      !find_function(&transport_of, library, "k1core_sim_transport") ||
      !find_function(&link->close_simulator, library, "k1core_sim_close")) {
    (void)snprintf(reason, K1CORE_REASON_BYTES, "the simulated core cannot be loaded (%s)",
                   dlerror());
    return K1CORE_ERROR_BUS;
  }
  link->simulator = open_simulator();
  if (!link->simulator) {
    return explain(K1CORE_ERROR_BUS, reason, "there is not enough memory for a simulated core");
  }
  const k1core_status status = k1core_init(&link->device, transport_of(link->simulator));
  return explain(status, reason, k1core_status_text(status));
}

static k1core_linux_options linux_options(void) {
  return (k1core_linux_options){.root = secure_getenv("K1CORE_SYSROOT")};
}

static k1core_status connect_hardware(k1core_link *link, char *reason) {
  const k1core_linux_options options = linux_options();
  k1core_linux_close(link->hardware);
  k1core_status status = k1core_linux_open(&link->hardware, reason, link->name, &options);
  if (status != K1CORE_OK) {
    return status;
  }
  status = k1core_init_shared(&link->device, k1core_linux_transport(link->hardware),
                              k1core_linux_owners(link->hardware));
  if (status == K1CORE_OK) {
    link->connected_by = getpid();
  }
  return explain(status, reason, k1core_status_text(status));
}

static k1core_status connect_device(k1core_link *link, char *reason) {
  if (strcmp(link->name, "sim") == 0) {
    return connect_simulator(link, reason);
  }
  if (strncmp(link->name, "uio:", 4) == 0 || strncmp(link->name, "mem:", 4) == 0) {
    return connect_hardware(link, reason);
  }
  (void)snprintf(reason, K1CORE_REASON_BYTES,
                 "unknown device '%s': expected sim, uio:PATH or mem:ADDRESS", link->name);
  return K1CORE_ERROR_ARGUMENT;
}

/* A fork copies a simulator, but cuts the child off from a real core. */
static bool on_lock(void *context) {
  k1core_link *link = context;
  char reason[K1CORE_REASON_BYTES];
  take_turn();
  if (!link->simulator && link->connected_by != getpid()) {
    k1core_wipe(&link->service.borrowed, sizeof link->service.borrowed);
    if (connect_hardware(link, reason) != K1CORE_OK) {
      end_turn();
      return false;
    }
  }
  return true;
}

static void on_unlock(void *context) {
  (void)context;
  end_turn();
}

/* Nobody else can free a simulator's slots. */
static bool on_pause(void *context, uint32_t pauses) {
  const k1core_link *link = context;
  const struct timespec length = {.tv_nsec = PAUSE_NANOSECONDS};
  if (link->simulator || pauses >= PAUSE_LIMIT) {
    return false;
  }
  (void)nanosleep(&length, NULL);
  return true;
}

k1core_status k1core_link_open(k1core_link **link, char reason[K1CORE_REASON_BYTES],
                               const char *name) {
  char by_default[K1CORE_NAME_BYTES];
  if (!link || !reason) {
    return K1CORE_ERROR_ARGUMENT;
  }
  *link = NULL;
  const char *chosen = secure_getenv("K1CORE_DEVICE");
  if (!name && chosen && *chosen) {
    name = chosen;
  } else if (!name) {
    const k1core_linux_options options = linux_options();
    const k1core_status found = k1core_linux_default_device(by_default, reason, &options);
    if (found != K1CORE_OK) {
      return found;
    }
    name = by_default;
  }
  k1core_link *made = calloc(1, sizeof *made);
  if (!made || !(made->name = strdup(name))) {
    free(made);
    return explain(K1CORE_ERROR_BUS, reason, "there is not enough memory");
  }
  made->service = (k1core_service){.device = &made->device,
                                   .context = made,
                                   .lock = on_lock,
                                   .unlock = on_unlock,
                                   .pause = on_pause};
  const k1core_status status = connect_device(made, reason);
  if (status != K1CORE_OK) {
    k1core_link_close(made);
    return status;
  }
  /* After the transport's own handlers, so that a fork takes the two locks in on_lock's order. */
  (void)pthread_once(&fork_handlers_once, add_fork_handlers);
  *link = made;
  return K1CORE_OK;
}

k1core_service *k1core_link_service(k1core_link *link) { return &link->service; }

void k1core_link_close(k1core_link *link) {
  if (!link) {
    return;
  }
  if (link->simulator) {
    link->close_simulator(link->simulator);
  }
  k1core_linux_close(link->hardware);
  free(link->name);
  free(link);
}
