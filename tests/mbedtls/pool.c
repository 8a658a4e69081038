/* Prints what the entropy pool gives with no generator, a running one, and a stopped one. */
#include <mbedtls/entropy.h>
#include <stdio.h>

#include "k1core_mbedtls.h"

static bool counting(void *count, uint16_t *sample) {
  *sample = ++*(uint16_t *)count;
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

int main(void) {
  static const uint8_t seed[K1CORE_SEED_BYTES] = {1};
  uint16_t count = 0;
  const k1core_random_options options = {&count, counting, standing, 0, 0, 0};
  k1core_random random;
  draw();
  k1core_mbedtls_attach_random(&random);
  const k1core_status status = k1core_random_start(&random, &options, seed);
  draw();
  k1core_random_stop(&random);
  draw();
  return status != K1CORE_OK;
}
