#include "k1core_random.h"

#include <mbedtls/chacha20.h>
#include <mbedtls/sha256.h>

#define DEFAULT_RESEED_MICROSECONDS UINT64_C(60000000)
#define DEFAULT_RESEED_BYTES UINT32_C(65536)
#define START_UP_SAMPLES 1024u /* SP 800-90B, section 4.3 */
/* Samples without credit are tested as if each had half a bit, and a reseed takes one window. */
#define UNCREDITED_EIGHTHS 4u
/* A hash's 256 bits count as full entropy if 64 more went in (SP 800-90C). */
#define RESEED_EIGHTHS (8u * (256u + 64u))
/* One draw in 2^128 is no private key, so a core that refuses this many is broken. */
#define KEY_DRAWS 4u

/* False for what blank or erased memory holds: one byte throughout. */
static bool is_filled(const uint8_t secret[K1CORE_SEED_BYTES]) {
  uint8_t differences = 0;
  for (size_t i = 1; i < K1CORE_SEED_BYTES; i++) {
    differences |= secret[i] ^ secret[0];
  }
  return differences != 0;
}

/* A wipe leaves no options and a key of zeros, whose stream is public. Either one refuses. */
static bool is_seeded(const k1core_random *random) {
  return random->options && is_filled(random->key);
}

static bool start_health_tests(k1core_health *health, const k1core_random_options *options) {
  const uint32_t credit = options->credit_eighths;
  return k1core_health_start(health, credit ? credit : UNCREDITED_EIGHTHS);
}

static bool hash_sample(k1core_random *random, mbedtls_sha256_context *hash) {
  uint16_t sample = 0;
  const bool healthy = random->options->sample(random->options->context, &sample) &&
                       k1core_health_check(&random->health, sample);
  uint8_t bytes[] = {(uint8_t)(sample >> 8), (uint8_t)sample};
  const bool hashed = healthy && mbedtls_sha256_update(hash, bytes, sizeof bytes) == 0;
  k1core_wipe(&sample, sizeof sample);
  k1core_wipe(bytes, sizeof bytes);
  return hashed;
}

/* key = SHA-256(key, seed, samples). The old key goes in, so no choice of samples or seed makes the
 * generator weaker, and those before a failed one may stay. */
static k1core_status reseed(k1core_random *random, const uint8_t *seed) {
  const k1core_random_options *options = random->options;
  const uint32_t credit = options->credit_eighths;
  const uint32_t least = random->source_tested ? K1CORE_HEALTH_WINDOW : START_UP_SAMPLES;
  bool healthy = random->source_tested || start_health_tests(&random->health, options);
  mbedtls_sha256_context hash;
  mbedtls_sha256_init(&hash);
  bool good = mbedtls_sha256_starts(&hash, 0) == 0 &&
              mbedtls_sha256_update(&hash, random->key, sizeof random->key) == 0 &&
              (!seed || mbedtls_sha256_update(&hash, seed, K1CORE_SEED_BYTES) == 0);
  for (uint32_t taken = 0;
       good && healthy && (taken < least || (credit && taken * credit < RESEED_EIGHTHS)); taken++) {
    healthy = hash_sample(random, &hash);
  }
  good = good && mbedtls_sha256_finish(&hash, random->key) == 0;
  mbedtls_sha256_free(&hash);
  if (!good) {
    k1core_random_stop(random);
    return K1CORE_ERROR_NO_SEED;
  }
  random->source_tested = healthy;
  random->reseeded_at = options->microseconds(options->context);
  random->bytes_left = options->reseed_bytes ? options->reseed_bytes : DEFAULT_RESEED_BYTES;
  return healthy ? K1CORE_OK : K1CORE_ERROR_NOISE;
}

static bool reseed_is_due(const k1core_random *random) {
  const k1core_random_options *options = random->options;
  const uint64_t age = options->microseconds(options->context) - random->reseeded_at;
  return !random->source_tested || random->bytes_left == 0 ||
         age >= (options->reseed_microseconds ? options->reseed_microseconds
                                              : DEFAULT_RESEED_MICROSECONDS);
}

/* The stream's first bytes replace the key, so each key is used once and the nonce can be fixed.
 * `bytes` holds zeros. */
static k1core_status generate(k1core_random *random, uint8_t *bytes, size_t length) {
  static const uint8_t zeros[K1CORE_SEED_BYTES] = {0};
  mbedtls_chacha20_context stream;
  mbedtls_chacha20_init(&stream);
  const bool good = mbedtls_chacha20_setkey(&stream, random->key) == 0 && is_seeded(random) &&
                    mbedtls_chacha20_starts(&stream, zeros, 0) == 0 &&
                    mbedtls_chacha20_update(&stream, sizeof zeros, zeros, random->key) == 0 &&
                    mbedtls_chacha20_update(&stream, length, bytes, bytes) == 0;
  mbedtls_chacha20_free(&stream);
  if (!good) {
    k1core_random_stop(random);
  }
  return good ? K1CORE_OK : K1CORE_ERROR_NO_SEED;
}

k1core_status k1core_random_start(k1core_random *random, const k1core_random_options *options,
                                  const uint8_t seed[K1CORE_SEED_BYTES]) {
  k1core_health health;
  if (!random || !options || !options->sample || !options->microseconds ||
      !start_health_tests(&health, options)) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_random_stop(random);
  if (!(seed && is_filled(seed)) && !options->credit_eighths) {
    return K1CORE_ERROR_NO_SEED;
  }
  random->options = options;
  return reseed(random, seed);
}

k1core_status k1core_random_boot(k1core_random *random, const k1core_random_options *options,
                                 const k1core_seed_store *store) {
  uint8_t seed[K1CORE_SEED_BYTES];
  if (!store || !store->load || !store->replace) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_status status =
      k1core_random_start(random, options, store->load(store->context, seed) ? seed : NULL);
  if (status == K1CORE_OK) {
    status = k1core_random_read(random, seed, sizeof seed);
  }
  if (status == K1CORE_OK && !store->replace(store->context, seed)) {
    status = K1CORE_ERROR_SEED_STORE;
  }
  if (status != K1CORE_OK && status != K1CORE_ERROR_ARGUMENT) {
    k1core_random_stop(random); /* It must not recover while its seed is still in the store. */
  }
  k1core_wipe(seed, sizeof seed);
  return status;
}

k1core_status k1core_random_reseed(k1core_random *random, const uint8_t seed[K1CORE_SEED_BYTES]) {
  if (!random) {
    return K1CORE_ERROR_ARGUMENT;
  }
  return is_seeded(random) ? reseed(random, seed) : K1CORE_ERROR_NO_SEED;
}

k1core_status k1core_random_read(k1core_random *random, uint8_t *bytes, size_t length) {
  if (!random || !bytes) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_status status = is_seeded(random) ? K1CORE_OK : K1CORE_ERROR_NO_SEED;
  k1core_wipe(bytes, length);
  for (size_t done = 0; done < length && status == K1CORE_OK;) {
    if (reseed_is_due(random)) {
      status = reseed(random, NULL);
    }
    if (status == K1CORE_OK) {
      const size_t part = length - done < random->bytes_left ? length - done : random->bytes_left;
      random->bytes_left -= (uint32_t)part;
      status = generate(random, bytes + done, part);
      done += part;
    }
  }
  if (status != K1CORE_OK) {
    k1core_wipe(bytes, length);
  }
  return status;
}

k1core_status k1core_random_load_key(k1core_random *random, k1core_device *device, k1core_key *key,
                                     uint8_t secret[K1CORE_NUMBER_BYTES], uint32_t permissions) {
  uint8_t own[K1CORE_NUMBER_BYTES];
  uint8_t *drawn = secret ? secret : own;
  k1core_status status = K1CORE_ERROR_BAD_KEY;
  if (!random || !device || !key) {
    return K1CORE_ERROR_ARGUMENT;
  }
  k1core_wipe(key, sizeof *key);
  for (uint32_t draw = 0; draw < KEY_DRAWS && status == K1CORE_ERROR_BAD_KEY; draw++) {
    status = k1core_random_read(random, drawn, K1CORE_NUMBER_BYTES);
    if (status == K1CORE_OK) {
      status = k1core_load_key(device, key, drawn, permissions);
    }
  }
  if (status != K1CORE_OK || !secret) {
    k1core_wipe(drawn, K1CORE_NUMBER_BYTES);
  }
  return status;
}

void k1core_random_stop(k1core_random *random) {
  if (random) {
    k1core_wipe(random, sizeof *random);
  }
}
