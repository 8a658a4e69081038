#include "hardware.h"

#define WORD_BYTES sizeof(uint32_t)
#define POLL_LIMIT (UINT32_C(1) << 16) /* A poll takes a hundred cycles or more. */

void read_words(void *to, const volatile uint32_t *from, size_t length) {
  for (uint8_t *next = to; length; length -= WORD_BYTES, next += WORD_BYTES) {
    const uint32_t word = *from++;
    __builtin_memcpy(next, &word, WORD_BYTES);
  }
}

void write_words(volatile uint32_t *to, const void *from, size_t length) {
  for (const uint8_t *next = from; length; length -= WORD_BYTES, next += WORD_BYTES) {
    uint32_t word;
    __builtin_memcpy(&word, next, WORD_BYTES);
    *to++ = word;
  }
}

static void hash_bytes(const uint8_t *bytes, size_t length) {
  for (const uint8_t *end = bytes + length; bytes != end; bytes++) {
    CONTROL[HASH_BYTE] = *bytes;
  }
}

void hardware_sha256(uint8_t digest[K1CORE_HASH_BYTES], const uint8_t *head, size_t head_length,
                     const uint8_t *tail, size_t tail_length) {
  hash_bytes(head, head_length);
  hash_bytes(tail, tail_length);
  CONTROL[HASH_END] = 0;
  while (!flag(HASH_IS_DONE)) {
  }
  read_words(digest, DIGEST, K1CORE_HASH_BYTES);
  CONTROL[HASH_RESTART] = 0;
}

static bool read_core(void *context, uint32_t offset, uint32_t *value) {
  (void)context;
  *value = CORE[offset / WORD_BYTES];
  return true;
}

static bool write_core(void *context, uint32_t offset, uint32_t value) {
  (void)context;
  CORE[offset / WORD_BYTES] = value;
  return true;
}

const k1core_transport core_transport = {
    .read = read_core, .write = write_core, .poll_limit = POLL_LIMIT};
