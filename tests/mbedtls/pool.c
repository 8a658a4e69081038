/* Prints what the entropy pool gives with no generator, a running one, and a stopped one.
 * Before it stops, threads read it at once by both ways in, and each read is printed in hex. */
#include <entropy_poll.h>
#include <mbedtls/entropy.h>
#include <mbedtls/threading.h>
#include <pthread.h>
#include <stdio.h>

#include "k1core_mbedtls.h"

#define THREADS 4
#define READS 5000

static k1core_random generator;
static unsigned char outputs[THREADS][READS][32];

#if defined(MBEDTLS_THREADING_ALT)
static void make_mutex(pthread_mutex_t *mutex) { (void)pthread_mutex_init(mutex, NULL); }
static void free_mutex(pthread_mutex_t *mutex) { (void)pthread_mutex_destroy(mutex); }
#endif

static bool counting(void *count, uint16_t *sample) {
  *sample = (*(uint16_t *)count)++;
  return true;
}

static uint64_t standing(void *context) { return context != NULL; }

static void draw(void) {
  unsigned char bytes[32];
  mbedtls_entropy_context pool;
  mbedtls_entropy_init(&pool);
  printf("%d\n", mbedtls_entropy_func(&pool, bytes, sizeof bytes));
  mbedtls_entropy_free(&pool);
}

static void *read_often(void *own) {
  unsigned char(*reads)[32] = own;
  for (size_t i = 0, given; i < READS; i++) {
    (void)(i % 2 ? mbedtls_hardware_poll(NULL, reads[i], sizeof *reads, &given)
                 : k1core_mbedtls_random(&generator, reads[i], sizeof *reads));
  }
  return NULL;
}

static void read_at_once(void) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    (void)pthread_create(&threads[i], NULL, read_often, outputs[i]);
  }
  for (size_t i = 0; i < THREADS; i++) {
    (void)pthread_join(threads[i], NULL);
  }
  for (size_t at = 0; at < sizeof outputs; at++) {
    printf(at % 32 == 31 ? "%02x\n" : "%02x", ((unsigned char *)outputs)[at]);
  }
}

int main(void) {
  static const uint8_t seed[K1CORE_SEED_BYTES] = {1};
  uint16_t count = 0;
  const k1core_random_options options = {&count, counting, standing, 0, 0, 0};
#if defined(MBEDTLS_THREADING_ALT)
  mbedtls_threading_set_alt(make_mutex, free_mutex, pthread_mutex_lock, pthread_mutex_unlock);
#endif
  draw();
  k1core_mbedtls_attach_random(&generator);
  const k1core_status status = k1core_random_start(&generator, &options, seed);
  read_at_once();
  draw();
  k1core_random_stop(&generator);
  draw();
  return status != K1CORE_OK;
}
