/* What the isolated signer's firmware and Linux share: the mailbox's registers, and the structures
 * that pass through it. Both sides are little-endian, and no structure has hidden padding.
 * The proof formal.isolated.mailbox holds the Verilog to these offsets. */
#ifndef K1ISOLATED_MAILBOX_H
#define K1ISOLATED_MAILBOX_H

#include "k1core.h"
#include "k1core_log.h"

#define K1ISOLATED_IDENTITY 0x4b314953u       /* K1IS */
#define K1ISOLATED_VERSION_WORD 0x00010000u   /* 1.0, as in the signing core's VERSION */
#define K1ISOLATED_CODE_LOCK 0x4c4f434bu      /* LOCK */
#define K1ISOLATED_SLOTS 16u                  /* The messages that can wait. */
#define K1ISOLATED_CLOCK_MHZ 100u             /* At which its microseconds are true ones. */
#define K1ISOLATED_MAX_BATCH_FRAMES 32u
#define K1ISOLATED_MAX_BATCH_AGE_US 1800000000u /* The firmware compares times of 32 bits. */
#define K1ISOLATED_ENTRIES 36u

#define K1ISOLATED_REG_IDENTITY 0x000u
#define K1ISOLATED_REG_VERSION 0x004u
#define K1ISOLATED_REG_STATE 0x008u       /* The phase, then a byte of k1core_status. */
#define K1ISOLATED_REG_LOCK 0x00cu        /* Writing the code locks. It then reads 1. */
#define K1ISOLATED_REG_WAITING 0x010u     /* How many messages there are. */
#define K1ISOLATED_REG_OLDEST 0x014u      /* The number of the oldest, counted from 0. */
#define K1ISOLATED_REG_ACKNOWLEDGE 0x018u /* Writing that number frees its slot. */
#define K1ISOLATED_REG_PROVISION 0x100u   /* A k1isolated_provisions. Reads give zero. */
#define K1ISOLATED_REG_MESSAGE 0x800u     /* The oldest k1isolated_message, or zeros. */

#define K1ISOLATED_STATE_STATUS_SHIFT 8u
#define K1ISOLATED_STATE_TRAP_MASK 0x10000u /* The soft core has stopped at a bad instruction. */

typedef enum k1isolated_phase {
  K1ISOLATED_TESTING = 0, /* The firmware runs the signing core's self test. */
  K1ISOLATED_READY = 1,   /* It waits to be provisioned. */
  K1ISOLATED_SIGNING = 2,
  K1ISOLATED_FAILED = 3 /* It has erased the key, and stopped. */
} k1isolated_phase;

typedef struct k1isolated_provisions {
  uint8_t key[K1CORE_NUMBER_BYTES];
  uint8_t seed[K1CORE_NUMBER_BYTES]; /* Secret, uniform, and never used twice. */
  int64_t time_us;                   /* Now, since 1970. */
  uint64_t segment_frames;           /* A segment ends once it has so many. 0 for one file. */
  uint32_t batch_frames;             /* 1 to K1ISOLATED_MAX_BATCH_FRAMES */
  uint32_t batch_age_us;             /* Up to K1ISOLATED_MAX_BATCH_AGE_US */
} k1isolated_provisions;

/* A frame of a batch. Its name is its number. */
typedef struct k1isolated_entry {
  int64_t time_us;
  uint64_t size; /* 0 if this is a k1isolated_gap instead. */
  uint8_t sha256[K1CORE_HASH_BYTES];
} k1isolated_entry;

/* What happened since the entry before. docs/log-format.md gives the record that stands for it. */
typedef struct k1isolated_gap {
  int64_t time_us;
  uint64_t zero;
  uint64_t frames, bytes; /* That were dropped. */
  uint64_t full;          /* How often the firmware found the mailbox full. */
  uint64_t unused;
} k1isolated_gap;

/* The log's header, and in every message but the first a seal. */
typedef struct k1isolated_head {
  k1core_seal seal;
  uint64_t segment, segment_first;
  uint8_t id[K1CORE_LOG_ID_BYTES];
  uint8_t signature[K1CORE_SIGNATURE_BYTES];
  uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES];
  uint8_t is_rotating, is_sealed, unused[5];
} k1isolated_head;

typedef struct k1isolated_message {
  k1isolated_head head;
  k1isolated_entry entries[K1ISOLATED_ENTRIES]; /* As many count as the seal says. */
} k1isolated_message;

#endif
