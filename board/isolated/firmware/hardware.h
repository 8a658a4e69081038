/* The enclave as the soft core sees it. rtl/k1_enclave.v decodes the same regions and registers.
 * Only RAM can be written in parts of a word. */
#ifndef ISOLATED_HARDWARE_H
#define ISOLATED_HARDWARE_H

#include "k1isolated_mailbox.h"

#define REGION(number) ((volatile uint32_t *)((uintptr_t)(number) << 16))
#define CORE REGION(2)
#define QUEUE REGION(3)   /* The oldest queued_frame */
#define MESSAGE REGION(4) /* The k1isolated_message that is posted next */
#define PROVISION REGION(5)
#define DIGEST REGION(6)
#define CONTROL REGION(7)

/* Words of CONTROL, to read and to write. */
enum { FLAGS, MICROSECONDS };
enum { STATE, POST, POP, HASH_BYTE, HASH_END, HASH_RESTART };
enum { IS_LOCKED = 1, HAS_ROOM = 2, HAS_ENTRY = 4, HASH_IS_DONE = 8 };

typedef struct {
  uint8_t sha256[K1CORE_HASH_BYTES];
  uint64_t size;         /* 0 if it only tells of dropped frames. */
  uint64_t microseconds; /* From the lock to the frame's end. */
  uint64_t dropped_frames, dropped_bytes; /* In all, before this one. */
} queued_frame;

static inline bool flag(uint32_t mask) { return (CONTROL[FLAGS] & mask) != 0; }

/* `length` is a multiple of four. */
void read_words(void *to, const volatile uint32_t *from, size_t length);
void write_words(volatile uint32_t *to, const void *from, size_t length);

/* A k1core_sha256, on the enclave's own hasher. */
void hardware_sha256(uint8_t digest[K1CORE_HASH_BYTES], const uint8_t *head, size_t head_length,
                     const uint8_t *tail, size_t tail_length);

extern const k1core_transport core_transport;

#endif
