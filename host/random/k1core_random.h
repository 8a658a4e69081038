/* Random bytes without an operating system, from Mbed TLS's ChaCha20 and SHA-256. No allocation.
 *
 * Rules for every function:
 * - One thread at a time uses a generator. Threads share one through k1core_mbedtls_random.
 * - A null pointer, where none is allowed, gives K1CORE_ERROR_ARGUMENT, and nothing is written.
 * - K1CORE_ERROR_NOISE means that the source gave no sample, or failed a health test. Each later
 *   call repeats the start-up test, and the generator gives nothing until the source has passed it.
 * - One that is all zero, stopped, or was refused for lack of a seed gives K1CORE_ERROR_NO_SEED.
 * - Any failure but K1CORE_ERROR_ARGUMENT zeroes the outputs.
 */
#ifndef K1CORE_RANDOM_H
#define K1CORE_RANDOM_H

#include "k1core.h"
#include "k1core_health.h"

#ifdef __cplusplus
extern "C" {
#endif

#define K1CORE_SEED_BYTES 32u

/* Zero gives each number's default. */
typedef struct k1core_random_options {
  void *context;
  /* One raw sample of the noise source, from a conversion of its own. False if there is none. */
  bool (*sample)(void *context, uint16_t *value);
  /* Any count of microseconds. A step backwards causes a reseed. */
  uint64_t (*microseconds)(void *context);
  /* The min-entropy that you have measured for a sample, in eighths of a bit: 1, 2, 4, ... or 64.
   * By default the samples are credited with none. */
  uint32_t credit_eighths;
  /* No byte is given later than this after a reseed. By default a minute. */
  uint64_t reseed_microseconds;
  /* No more bytes than this are given between two reseeds. By default 65,536. */
  uint32_t reseed_bytes;
} k1core_random_options;

/* The caller provides the memory; the fields are the generator's. Never copy one. */
typedef struct k1core_random {
  const k1core_random_options *options; /* Null unless it runs. */
  bool source_tested; /* It has passed the start-up test, and not failed since. */
  k1core_health health;
  uint8_t key[K1CORE_SEED_BYTES];
  uint64_t reseeded_at;
  uint32_t bytes_left;
} k1core_random;

/* Secret memory that outlasts a power cut. */
typedef struct k1core_seed_store {
  void *context;
  /* False if it holds no seed. */
  bool (*load)(void *context, uint8_t seed[K1CORE_SEED_BYTES]);
  /* True only once `load` can never give the old seed again, whenever the power fails. */
  bool (*replace)(void *context, const uint8_t seed[K1CORE_SEED_BYTES]);
} k1core_seed_store;

/* As k1core_random_start, with the seed in `store`. The generator's first 32 bytes replace that
 * before it gives any others, so no two boots are alike. If they cannot, K1CORE_ERROR_SEED_STORE
 * results. Any failure but K1CORE_ERROR_ARGUMENT leaves the generator stopped. */
k1core_status k1core_random_boot(k1core_random *random, const k1core_random_options *options,
                                 const k1core_seed_store *store);

/* Tests 1,024 samples, then seeds `random`. `options` must outlive it.
 * `seed` is secret, uniform, and never used twice. It may be null, or one byte throughout as blank
 * memory is, only if samples have credit; otherwise K1CORE_ERROR_NO_SEED results. */
k1core_status k1core_random_start(k1core_random *random, const k1core_random_options *options,
                                  const uint8_t seed[K1CORE_SEED_BYTES]);

/* Mixes in new samples now, and `seed` unless that is null. */
k1core_status k1core_random_reseed(k1core_random *random, const uint8_t seed[K1CORE_SEED_BYTES]);

/* Any number of bytes. What the generator holds afterwards does not reveal them. */
k1core_status k1core_random_read(k1core_random *random, uint8_t *bytes, size_t length);

/* Makes a private key and gives it to k1core_load_key, whose statuses this has too.
 * `secret` receives the key, for the caller to store; if it is null, only the core has the key. */
k1core_status k1core_random_load_key(k1core_random *random, k1core_device *device, k1core_key *key,
                                     uint8_t secret[K1CORE_NUMBER_BYTES], uint32_t permissions);

/* Wipes `random`. */
void k1core_random_stop(k1core_random *random);

#ifdef __cplusplus
}
#endif

#endif
