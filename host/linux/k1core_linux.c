/* A link: a window and its locks, behind the driver's callbacks. */
#include "k1core_system.h"

#include <pthread.h>
#include <stdlib.h>

#include "k1core_locks.h"
#include "k1core_registers.h"
#include "k1core_window.h"

#define DEFAULT_LOCK_TIMEOUT_MS 60000u

struct k1core_linux {
  k1core_transport transport;
  k1core_owners owners;
  k1core_window window;
  k1core_locks locks;
  pthread_mutex_t thread_turn;
  uint32_t lock_timeout_ms;
  k1core_linux *next;
};

/* A child shares its parent's open files, and with them their locks. If it kept them, a parent that
 * died in its turn would block the core for as long as the child lived. So the links are listed,
 * and the child disconnects them all. Files are opened and closed only with the list locked. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static k1core_linux *links;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;
static bool has_fork_handlers;

static void lock_list(void) { (void)pthread_mutex_lock(&list_lock); }
static void unlock_list(void) { (void)pthread_mutex_unlock(&list_lock); }

static void disconnect(k1core_linux *link) {
  k1core_window_unmap(&link->window);
  k1core_locks_close(&link->locks);
}

static bool is_connected(const k1core_linux *link) { return link->window.registers != NULL; }

static void disconnect_child(void) {
  for (k1core_linux *link = links; link; link = link->next) {
    disconnect(link);
  }
  unlock_list();
}

static void add_fork_handlers(void) {
  has_fork_handlers = pthread_atfork(lock_list, unlock_list, disconnect_child) == 0;
}

static bool on_read(void *context, uint32_t offset, uint32_t *value) {
  return k1core_window_read(&((k1core_linux *)context)->window, value, offset);
}

static bool on_write(void *context, uint32_t offset, uint32_t value) {
  return k1core_window_write(&((k1core_linux *)context)->window, offset, value);
}

static bool on_wait(void *context) {
  return k1core_window_wait(&((k1core_linux *)context)->window);
}

/* With the thread's turn. */
static bool take_process_turn(k1core_linux *link, uint32_t timeout_ms) {
  if (!k1core_locks_take_turn(&link->locks, timeout_ms)) {
    (void)pthread_mutex_unlock(&link->thread_turn);
    return false;
  }
  return true;
}

/* In a child the mutex may be held by a thread that is not there, so it is never touched. */
static bool on_lock(void *context) {
  k1core_linux *link = context;
  return is_connected(link) && pthread_mutex_lock(&link->thread_turn) == 0 &&
         take_process_turn(link, link->lock_timeout_ms);
}

static k1core_status on_try_lock(void *context) {
  k1core_linux *link = context;
  if (!is_connected(link) || !k1core_locks_are_shared(&link->locks)) {
    return K1CORE_ERROR_LOCK;
  }
  const bool taken = pthread_mutex_trylock(&link->thread_turn) == 0 && take_process_turn(link, 0);
  return taken ? K1CORE_OK : K1CORE_BUSY;
}

static void on_unlock(void *context) {
  k1core_linux *link = context;
  /* Writes are posted. The answer to a read shows that they are in, before the next user's. */
  uint32_t ignored;
  (void)k1core_window_read(&link->window, &ignored, K1CORE_WINDOW_BYTES - sizeof ignored);
  k1core_locks_end_turn(&link->locks);
  (void)pthread_mutex_unlock(&link->thread_turn);
}

static bool on_survey(void *context, uint32_t *held, uint32_t *abandoned) {
  return k1core_locks_survey(context, held, abandoned);
}

static bool on_claim(void *context, uint32_t slot) { return k1core_locks_claim(context, slot); }

static void on_release(void *context, uint32_t slot, bool wiped) {
  k1core_locks_release(context, slot, wiped);
}

static k1core_status connect_link(k1core_linux *link, const k1core_system *system, const char *name,
                                  bool deploying) {
  link->locks = (k1core_locks){.fabric = -1, .core = -1};
  if (!k1core_window_parse(&link->window, system, name)) {
    return K1CORE_ERROR_ARGUMENT;
  }
  if (!k1core_window_locate(&link->window, system)) {
    return K1CORE_ERROR_BUS;
  }
  if ((!deploying && !k1core_locks_join_fabric(&link->locks, system)) ||
      !k1core_locks_open_core(&link->locks, system, link->window.address)) {
    return K1CORE_ERROR_LOCK;
  }
  if (!k1core_window_map(&link->window, system)) {
    return K1CORE_ERROR_BUS;
  }
  link->transport = (k1core_transport){
      .context = link,
      .read = on_read,
      .write = on_write,
      .wait = on_wait,
      .lock = on_lock,
      .try_lock = on_try_lock,
      .unlock = on_unlock,
      .poll_limit = k1core_window_poll_limit(&link->window),
      .uses_interrupt = link->window.interrupt >= 0,
  };
  link->owners = (k1core_owners){
      .context = &link->locks, .survey = on_survey, .claim = on_claim, .release = on_release};
  return K1CORE_OK;
}

/* A thread that asks for a turn while its own task has it gets an error, and does not hang. */
static void make_turn(pthread_mutex_t *turn) {
  pthread_mutexattr_t kind;
  (void)pthread_mutexattr_init(&kind);
  (void)pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
  (void)pthread_mutex_init(turn, &kind);
  (void)pthread_mutexattr_destroy(&kind);
}

k1core_status k1core_linux_open(k1core_linux **link, char reason[K1CORE_REASON_BYTES],
                                const char *name, const k1core_linux_options *options) {
  const k1core_linux_options chosen = options ? *options : (k1core_linux_options){.root = NULL};
  const k1core_system system = {.root = chosen.root ? chosen.root : "", .reason = reason};
  char first[K1CORE_PATH_BYTES];
  if (!link || !reason || !name) {
    return K1CORE_ERROR_ARGUMENT;
  }
  *link = NULL;
  (void)pthread_once(&fork_handlers_once, add_fork_handlers);
  k1core_linux *made = has_fork_handlers ? malloc(sizeof *made) : NULL;
  if (!made) {
    k1core_system_fail(&system, "there is not enough memory");
    return K1CORE_ERROR_BUS;
  }
  *made = (k1core_linux){
      .lock_timeout_ms = chosen.lock_timeout_ms ? chosen.lock_timeout_ms : DEFAULT_LOCK_TIMEOUT_MS,
  };
  make_turn(&made->thread_turn);
  (void)k1core_linux_core_name(first, name, 0);

  lock_list();
  const k1core_status status = connect_link(made, &system, first, chosen.deploying);
  if (status == K1CORE_OK) {
    made->next = links;
    *link = links = made;
    reason[0] = '\0';
  } else {
    disconnect(made);
    free(made);
  }
  unlock_list();
  return status;
}

void k1core_linux_close(k1core_linux *link) {
  if (!link) {
    return;
  }
  lock_list();
  k1core_linux **place = &links;
  while (*place != link) {
    place = &(*place)->next;
  }
  *place = link->next;
  if (is_connected(link)) {
    (void)pthread_mutex_destroy(&link->thread_turn);
  }
  disconnect(link);
  unlock_list();
  free(link);
}

const k1core_transport *k1core_linux_transport(k1core_linux *link) { return &link->transport; }

const k1core_owners *k1core_linux_owners(k1core_linux *link) { return &link->owners; }
