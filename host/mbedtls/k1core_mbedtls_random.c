/* The generator of host/random, in the shapes that Mbed TLS calls.
 *
 * Mbed TLS locks each entropy context, if it locks at all, but not the hook that they all call. So
 * callers take turns here, whatever the library's configuration. */
#include <mbedtls/entropy.h>

#include "k1core_mbedtls.h"

#if defined(__unix__)
#include <pthread.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static bool take_turn(void) { return pthread_mutex_lock(&turn) == 0; }
static void end_turn(void) { (void)pthread_mutex_unlock(&turn); }

#elif defined(MBEDTLS_THREADING_C)
#include <mbedtls/threading.h>
#include <stdatomic.h>

/* The RTOS's own mutex, so that a task which waits lets the holder run. */
static mbedtls_threading_mutex_t turn;
static atomic_flag making = ATOMIC_FLAG_INIT;
static atomic_bool made;

static bool take_turn(void) {
  if (!atomic_flag_test_and_set(&making)) {
    mbedtls_mutex_init(&turn);
    made = true;
  }
  while (!made) {
  }
  return mbedtls_mutex_lock(&turn) == 0;
}

static void end_turn(void) { (void)mbedtls_mutex_unlock(&turn); }

#else
#include <stdatomic.h>

/* An interrupt handler would wait for ever for the code that it has interrupted, so it gives up.
 * Another processor is waited for: these tries outlast a reseed, which takes about 50 ms. */
#define TRIES 100000000u

static atomic_flag turn = ATOMIC_FLAG_INIT;

static bool take_turn(void) {
  for (uint32_t tried = 0; tried < TRIES; tried++) {
    if (!atomic_flag_test_and_set(&turn)) {
      return true;
    }
  }
  return false;
}

static void end_turn(void) { atomic_flag_clear(&turn); }
#endif

/* `random` is read only in the caller's turn. */
static int read_in_turn(k1core_random *const *random, unsigned char *bytes, size_t length) {
  if (!take_turn()) {
    return MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
  }
  const k1core_status status = k1core_random_read(*random, bytes, length);
  end_turn();
  return status == K1CORE_OK ? 0 : MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
}

int k1core_mbedtls_random(void *context, unsigned char *bytes, size_t length) {
  k1core_random *const random = context;
  return read_in_turn(&random, bytes, length);
}

#if defined(MBEDTLS_ENTROPY_HARDWARE_ALT)
#include <entropy_poll.h> /* In Mbed TLS's library/. */

static k1core_random *attached;

void k1core_mbedtls_attach_random(k1core_random *random) {
  const bool taken = take_turn();
  attached = random;
  if (taken) {
    end_turn();
  }
}

int mbedtls_hardware_poll(void *unused, unsigned char *bytes, size_t length, size_t *given) {
  const int code = read_in_turn(&attached, bytes, length);
  (void)unused;
  *given = code == 0 ? length : 0;
  return code;
}
#endif
