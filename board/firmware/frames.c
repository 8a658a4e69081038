#include "frames.h"

#include <mbedtls/sha256.h>

#include "clock.h"
#include "console.h"
#include "k1core_log_text.h"
#include "k1core_random.h"
#include "seed_store.h"
#include "steps.h"
#include "xadc.h"

#define FRAMES 5u /* A stream's frames are named by their numbers, which here have one digit. */
#define BATCH_FRAMES 3u
#define FRAME_BYTES 16u

typedef struct {
  k1core_device *device;
  k1core_random random;
  k1core_key key;
  uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES];
} signer;

static k1core_log frame_log;

/* Mbed TLS's software SHA-256 cannot fail. */
static void sha256(uint8_t digest[K1CORE_HASH_BYTES], const uint8_t *head, size_t head_length,
                   const uint8_t *tail, size_t tail_length) {
  mbedtls_sha256_context hash;
  mbedtls_sha256_init(&hash);
  (void)mbedtls_sha256_starts(&hash, 0);
  (void)mbedtls_sha256_update(&hash, head, head_length);
  (void)mbedtls_sha256_update(&hash, tail, tail_length);
  (void)mbedtls_sha256_finish(&hash, digest);
}

static void put_character(void *context, char character) {
  const char text[] = {character, '\0'};
  (void)context;
  console_text(text);
}

static bool take_sample(void *context, uint16_t *sample) {
  (void)context;
  return xadc_sample(sample);
}

static uint64_t read_clock(void *context) {
  (void)context;
  return clock_microseconds();
}

static const k1core_writer console = {.put = put_character};
static const k1core_random_options noise = {.sample = take_sample, .microseconds = read_clock};

static bool add_frame(char digit) {
  uint8_t content[FRAME_BYTES];
  k1core_frame frame = {
      .time_us = (int64_t)clock_microseconds(), .name = &digit, .name_length = 1};
  for (size_t i = 0; i < sizeof content; i += 2) {
    uint16_t reading;
    if (!xadc_sample(&reading)) {
      return fail("sensor", "the XADC does not answer");
    }
    content[i] = (uint8_t)(reading >> 8);
    content[i + 1] = (uint8_t)reading;
  }
  sha256(frame.sha256, content, sizeof content, content, 0);
  if (!k1core_log_add(&frame_log, &frame)) {
    return fail("frame", "it does not fit in the log");
  }
  print_hex("frame:          ", content, sizeof content);
  k1core_log_write_frame(&console, &frame);
  return true;
}

/* As in main.c, a signature is shown only once it has been checked. */
static bool seal_batch(signer *self) {
  uint8_t entropy[K1CORE_NUMBER_BYTES];
  uint8_t signature[K1CORE_SIGNATURE_BYTES];
  k1core_seal seal;
  k1core_log_seal(&frame_log, &seal);
  const bool good =
      succeeds("random", k1core_random_read(&self->random, entropy, sizeof entropy)) &&
      succeeds("sign", k1core_sign(self->device, signature, NULL, &self->key, seal.digest,
                                   sizeof seal.digest, entropy)) &&
      succeeds("verify", k1core_verify(self->device, self->public_key, seal.digest,
                                       sizeof seal.digest, signature, true));
  if (good) {
    k1core_log_write_seal(&console, &seal, signature);
  }
  k1core_wipe(entropy, sizeof entropy);
  k1core_wipe(signature, sizeof signature);
  return good;
}

static bool write_log(signer *self) {
  uint8_t id[K1CORE_LOG_ID_BYTES];
  if (!succeeds("public key", k1core_public_key(self->device, self->public_key, &self->key)) ||
      !succeeds("random", k1core_random_read(&self->random, id, sizeof id))) {
    return false;
  }
  print_hex("log's key:      ", self->public_key, sizeof self->public_key);
  k1core_log_start(&frame_log, sha256, id, FRAME_BYTES);
  k1core_log_write_header(&console, &frame_log, self->public_key);
  for (uint32_t number = 0; number < FRAMES; number++) {
    if (!add_frame((char)('0' + number)) ||
        ((frame_log.tree.leaves == BATCH_FRAMES || number == FRAMES - 1) && !seal_batch(self))) {
      return false;
    }
  }
  return seal_batch(self); /* With no frames, it is the closing record. */
}

/* The generator is on the stack, which even an exception wipes. */
bool sign_frames(k1core_device *device) {
  signer self = {.device = device};
  clock_start();
  bool good = (xadc_start() || fail("sensor", "the XADC does not answer")) &&
              succeeds("random", k1core_random_boot(&self.random, &noise, &seed_in_flash)) &&
              succeeds("make a key", k1core_random_load_key(&self.random, device, &self.key, NULL,
                                                            K1CORE_MAY_SIGN));
  if (good) {
    good = write_log(&self);
    good = erase_key(device, &self.key) && good;
  }
  k1core_random_stop(&self.random);
  return good;
}
