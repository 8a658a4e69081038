/* A signed log: frames go into a tree, and each seal signs that tree and the seal before it.
 * Freestanding C99. No pointer may be null. docs/log-format.md defines what is hashed.
 *
 *   k1core_log_start(&log, sha256, id, 0);
 *   k1core_log_add(&log, &frame);                            for each frame of a batch
 *   k1core_log_seal(&log, &seal);
 *   k1core_sign(&device, signature, NULL, &key, seal.digest, sizeof seal.digest, NULL);
 *
 * A log takes only the lower of s and n - s, and the core for P-256 gives either.
 */
#ifndef K1CORE_LOG_H
#define K1CORE_LOG_H

#include "k1core_tree.h"

#ifdef __cplusplus
extern "C" {
#endif

#define K1CORE_LOG_FORMAT 2u
#define K1CORE_LOG_ID_BYTES 16u
#define K1CORE_LOG_MAX_FRAME_BYTES (UINT32_C(64) << 20) /* Of one that varies in size. */
#define K1CORE_LOG_MAX_NAME_BYTES 4096u
/* Every JSON reader holds integers up to this exactly. */
#define K1CORE_LOG_MAX_NUMBER ((UINT64_C(1) << 53) - 1u)

/* What the frames are. From K1CORE_FRAMES_MJPEG on, they come in a stream and vary in size. */
typedef enum k1core_framing {
  K1CORE_FRAMES_FILES = 0,
  K1CORE_FRAMES_FIXED = 1,
  K1CORE_FRAMES_MJPEG = 2,
  K1CORE_FRAMES_LINES = 3,
  K1CORE_FRAMES_PREFIXED = 4,
  K1CORE_FRAMES_PACKETS = 5 /* Nothing in the bytes shows where a frame ends. */
} k1core_framing;

typedef struct k1core_frame {
  uint64_t number; /* Set by k1core_log_add. */
  int64_t time_us;
  const char *name; /* UTF-8, with no null character; it needs no terminator. */
  size_t name_length;
  uint8_t sha256[K1CORE_HASH_BYTES]; /* Of the content. */
  uint64_t size; /* Of the content, if frames vary in size. Otherwise k1core_log_add zeroes it. */
} k1core_frame;

/* A batch's record, or with a `count` of 0 the log's closing record. */
typedef struct k1core_seal {
  uint64_t number;
  uint64_t first; /* How many frames came before. */
  uint64_t count;
  uint8_t root[K1CORE_HASH_BYTES];
  uint8_t previous[K1CORE_HASH_BYTES]; /* The digest of the seal before; zeros for the first. */
  uint8_t digest[K1CORE_HASH_BYTES];   /* What is signed. */
} k1core_seal;

/* The caller provides the memory, and may read the fields. */
typedef struct k1core_log {
  uint8_t id[K1CORE_LOG_ID_BYTES];
  uint32_t format;
  k1core_framing framing;
  uint64_t frame_size;
  bool rotating; /* The oldest frames may be deleted. */
  uint64_t segment;
  uint64_t segment_first; /* How many frames the earlier segments have. */
  uint64_t seals;
  uint64_t sealed_frames;
  uint8_t previous[K1CORE_HASH_BYTES];
  k1core_tree tree; /* The open batch. */
} k1core_log;

/* sizeof(k1core_log), for bindings from other languages. */
size_t k1core_log_size(void);

/* `id` differs between the logs of one key: draw it at random.
 * `frame_size` is the size of every frame of a stream, or 0 for frames that are files. */
void k1core_log_start(k1core_log *log, k1core_sha256 *sha256,
                      const uint8_t id[K1CORE_LOG_ID_BYTES], uint64_t frame_size);

/* Before the first frame, for a stream whose frames vary in size. `frame_size` was 0. */
void k1core_log_set_framing(k1core_log *log, k1core_framing framing);

/* Before the first frame of each segment, and before resuming one: it is number `segment`, and has
 * the frames from `first` on. The log is then a rotating one. Write a header after this. */
void k1core_log_set_segment(k1core_log *log, uint64_t segment, uint64_t first);

/* Before the first frame, to go on with a stored log of format 1 that has no seal yet. */
void k1core_log_keep_format_1(k1core_log *log);

/* Goes on after `last`, a stored seal of this log, and forgets any frames added since.
 * If that seal is of format 1, the log stays in that format. */
void k1core_log_resume(k1core_log *log, const k1core_seal *last);

/* Numbers `frame` and adds it to the open batch. False, with nothing changed, if the batch has
 * K1CORE_TREE_MAX_LEAVES frames, the name is empty or too long, or the time or the size is out of
 * range. Format 1 has no times before 1970. */
bool k1core_log_add(k1core_log *log, k1core_frame *frame);

/* Closes the open batch. If that has no frames, `seal` is the log's closing record. */
void k1core_log_seal(k1core_log *log, k1core_seal *seal);

#ifdef __cplusplus
}
#endif

#endif
