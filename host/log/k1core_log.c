#include "k1core_log.h"

#include "k1core_bytes.h"

#define LEAF_PREFIX 0x00u
#define NUMBER_BYTES sizeof(uint64_t)
#define TAG_BYTES 12u

/* They start with neither of the tree's prefixes, so no seal is also a leaf or a node. */
static const uint8_t seal_tags[][TAG_BYTES + 1] = {"k1core log 1", "k1core log 2"};

size_t k1core_log_size(void) { return sizeof(k1core_log); }

void k1core_log_start(k1core_log *log, k1core_sha256 *sha256,
                      const uint8_t id[K1CORE_LOG_ID_BYTES], uint64_t frame_size) {
  k1core_put_bytes(log->id, id, sizeof log->id);
  log->format = K1CORE_LOG_FORMAT;
  log->framing = frame_size ? K1CORE_FRAMES_FIXED : K1CORE_FRAMES_FILES;
  log->frame_size = frame_size;
  log->rotating = false;
  log->segment = 0;
  log->segment_first = 0;
  log->seals = 0;
  log->sealed_frames = 0;
  for (size_t i = 0; i < sizeof log->previous; i++) {
    log->previous[i] = 0;
  }
  k1core_tree_start(&log->tree, sha256);
}

void k1core_log_set_framing(k1core_log *log, k1core_framing framing) { log->framing = framing; }

void k1core_log_set_segment(k1core_log *log, uint64_t segment, uint64_t first) {
  log->rotating = true;
  log->segment = segment;
  log->segment_first = first;
}

void k1core_log_keep_format_1(k1core_log *log) { log->format = 1; }

/* From format 2 on, every bit of the hash is inverted. Nobody can find a file whose SHA-256 is the
 * result, so no signature of a file passes as a seal. */
static void hash_seal(uint8_t *digest, const k1core_log *log, const k1core_seal *seal,
                      uint32_t format) {
  const uint64_t numbers[] = {log->framing,    log->rotating, log->segment, log->segment_first,
                              log->frame_size, seal->number,  seal->first,  seal->count};
  const size_t new_in_format_2 = 4;
  uint8_t body[K1CORE_LOG_ID_BYTES + sizeof numbers + 2 * K1CORE_HASH_BYTES];
  uint8_t *next = k1core_put_bytes(body, log->id, sizeof log->id);
  for (size_t i = format == 1 ? new_in_format_2 : 0; i < sizeof numbers / sizeof *numbers; i++) {
    next = k1core_put_number(next, numbers[i]);
  }
  next = k1core_put_bytes(next, seal->root, sizeof seal->root);
  next = k1core_put_bytes(next, seal->previous, sizeof seal->previous);
  log->tree.sha256(digest, seal_tags[format - 1], TAG_BYTES, body, (size_t)(next - body));
  for (size_t i = 0; format != 1 && i < K1CORE_HASH_BYTES; i++) {
    digest[i] ^= 0xffu;
  }
}

static void go_on_after(k1core_log *log, const k1core_seal *last) {
  log->seals = last->number + 1u;
  log->sealed_frames = last->first + last->count;
  k1core_put_bytes(log->previous, last->digest, sizeof log->previous);
  k1core_tree_start(&log->tree, log->tree.sha256);
}

void k1core_log_resume(k1core_log *log, const k1core_seal *last) {
  uint8_t as_format_1[K1CORE_HASH_BYTES];
  uint8_t differences = 0;
  hash_seal(as_format_1, log, last, 1);
  for (size_t i = 0; i < sizeof as_format_1; i++) {
    differences |= (uint8_t)(as_format_1[i] ^ last->digest[i]);
  }
  if (!differences) {
    k1core_log_keep_format_1(log);
  }
  go_on_after(log, last);
}

/* Only the name, which comes last, varies in length, so no two frames have the same bytes. */
bool k1core_log_add(k1core_log *log, k1core_frame *frame) {
  const uint64_t number = log->sealed_frames + log->tree.leaves;
  const int64_t latest = (int64_t)K1CORE_LOG_MAX_NUMBER;
  const bool varies = log->framing >= K1CORE_FRAMES_MJPEG;
  const uint64_t size = varies ? frame->size : 0;
  uint8_t head[1 + 3 * NUMBER_BYTES + K1CORE_HASH_BYTES];
  uint8_t leaf[K1CORE_HASH_BYTES];
  if (frame->name_length == 0 || frame->name_length > K1CORE_LOG_MAX_NAME_BYTES ||
      frame->time_us > latest || frame->time_us < (log->format == 1 ? 0 : -latest) ||
      (varies && (size == 0 || size > K1CORE_LOG_MAX_FRAME_BYTES))) {
    return false;
  }
  head[0] = LEAF_PREFIX;
  uint8_t *next = k1core_put_number(head + 1, number);
  next = k1core_put_number(next, (uint64_t)frame->time_us);
  if (log->format != 1) {
    next = k1core_put_number(next, size);
  }
  next = k1core_put_bytes(next, frame->sha256, sizeof frame->sha256);
  log->tree.sha256(leaf, head, (size_t)(next - head), (const uint8_t *)frame->name,
                   frame->name_length);
  if (!k1core_tree_add(&log->tree, leaf)) {
    return false;
  }
  frame->number = number;
  frame->size = size;
  return true;
}

void k1core_log_seal(k1core_log *log, k1core_seal *seal) {
  seal->number = log->seals;
  seal->first = log->sealed_frames;
  seal->count = log->tree.leaves;
  k1core_tree_root(&log->tree, seal->root);
  k1core_put_bytes(seal->previous, log->previous, sizeof seal->previous);
  hash_seal(seal->digest, log, seal, log->format);
  go_on_after(log, seal);
}
