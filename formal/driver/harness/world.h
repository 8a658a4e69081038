/* What surrounds a driver in its proof: any caller's buffers, and a transport to any device.
 * CBMC gives a variable with no initialiser, and new memory, every value. */
#ifndef WORLD_H
#define WORLD_H

#include "k1core.h"

#define CHECK(condition, text) __CPROVER_assert(condition, text)
/* CBMC must refute this, which shows that `condition` can hold here. */
#define COVER(condition, text) __CPROVER_assert(!(condition), "cover: " text)

/* The prover gives POINTER_BITS, and the WINDOW_BYTES of the board design. */
_Static_assert(sizeof(void *) * 8 == POINTER_BITS && sizeof(size_t) * 8 == POINTER_BITS,
               "CBMC has the data model that was asked for");

static uint32_t any_word(void) {
  uint32_t word;
  return word;
}

static size_t any_size(void) {
  size_t size;
  return size;
}

static bool any_bool(void) { return any_word() != 0; }

/* Buffers that overlap lie here. It holds all those of one call end to end. */
static uint32_t common[64];

static void *common_or(void *own, size_t size, size_t alignment) {
  const size_t at = any_size() & (sizeof common - alignment); /* Both are powers of two. */
  return at <= sizeof common - size && any_bool() ? (void *)((uint8_t *)common + at) : own;
}

/* An object of its own, of just `size` bytes, or any aligned place among the overlapping ones. */
static void *any_buffer(size_t size, size_t alignment) {
  return common_or(__CPROVER_allocate(size, false), size, alignment);
}

static void *null_or(void *pointer) { return any_bool() ? NULL : pointer; }

static k1core_transport transport;
static k1core_transport transport_as_given;
static bool locked;

static void check_access(void *context, uint32_t offset) {
  CHECK(context == transport.context, "a callback gets its context");
  CHECK(offset % 4 == 0, "an offset is aligned");
  CHECK(offset < WINDOW_BYTES, "an offset is inside the window");
}

/* Even a read that fails may leave anything in `value`. */
static bool on_read(void *context, uint32_t offset, uint32_t *value) {
  check_access(context, offset);
  *value = any_word();
  return any_bool();
}

static bool on_write(void *context, uint32_t offset, uint32_t value) {
  check_access(context, offset);
  return any_bool();
}

static bool on_wait(void *context) {
  CHECK(context == transport.context, "a callback gets its context");
  return any_bool();
}

/* A real lock that is taken twice, or never given back, would hang this call or the next. */
static bool on_lock(void *context) {
  CHECK(context == transport.context, "a callback gets its context");
  CHECK(!locked, "the lock is not nested");
  locked = any_bool();
  return locked;
}

static k1core_status on_try_lock(void *context) {
  const k1core_status refusal = any_word();
  __CPROVER_assume(refusal != K1CORE_OK);
  return on_lock(context) ? K1CORE_OK : refusal;
}

static void on_unlock(void *context) {
  CHECK(context == transport.context, "a callback gets its context");
  CHECK(locked, "only a held lock is released");
  locked = false;
}

static bool has_turn(void) { return locked || !transport.lock; }

/* Any callback may be missing, and the poll limit is any number. */
static void begin_with_any_transport(void) {
  k1core_transport any;
  any.context = __CPROVER_allocate(0, false);
  any.read = any_bool() ? NULL : &on_read;
  any.write = any_bool() ? NULL : &on_write;
  any.wait = any_bool() ? NULL : &on_wait;
  any.lock = any_bool() ? NULL : &on_lock;
  any.try_lock = any_bool() ? NULL : &on_try_lock;
  any.unlock = any_bool() ? NULL : &on_unlock;
  transport = transport_as_given = any;
  locked = false;
  __CPROVER_havoc_object(common);
}

/* What each driver's init must see to, before it accepts a transport. */
static bool is_usable(const k1core_transport *given) {
  return given == &transport && transport.read && transport.write && transport.poll_limit > 0 &&
         !transport.lock == !transport.unlock;
}

static void check_transport(void) {
  CHECK(!locked, "the lock is free after a call");
  CHECK(__CPROVER_equal(transport, transport_as_given), "the transport is not written");
}

/* The inner functions run on a usable transport, with its lock held if it has one. */
static void check_turn(const k1core_transport *given) {
  CHECK(is_usable(given), "the transport is usable");
  CHECK(has_turn(), "the lock is held");
}

static void begin_turn(void) {
  begin_with_any_transport();
  __CPROVER_assume(is_usable(&transport));
  locked = transport.lock != NULL;
}

static void end_turn(void) {
  check_turn(&transport);
  locked = false;
  check_transport();
}

/* Whether a string's first byte can be read. The drivers return only literals. */
static bool is_text(const char *text) { return __CPROVER_r_ok(text, 1); }

#endif
