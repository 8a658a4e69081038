#include "k1core_log.h"

#include "k1core_bytes.h"

#define LEAF_PREFIX 0x00u
#define NUMBER_BYTES sizeof(uint64_t)

/* It starts with neither of the tree's prefixes, so no seal is also a leaf or a node. */
static const uint8_t seal_tag[] = "k1core log 1";

size_t k1core_log_size(void) { return sizeof(k1core_log); }

void k1core_log_start(k1core_log *log, k1core_sha256 *sha256,
                      const uint8_t id[K1CORE_LOG_ID_BYTES], uint64_t frame_size) {
  k1core_put_bytes(log->id, id, sizeof log->id);
  log->frame_size = frame_size;
  log->seals = 0;
  log->sealed_frames = 0;
  for (size_t i = 0; i < sizeof log->previous; i++) {
    log->previous[i] = 0;
  }
  k1core_tree_start(&log->tree, sha256);
}

void k1core_log_resume(k1core_log *log, const k1core_seal *last) {
  log->seals = last->number + 1u;
  log->sealed_frames = last->first + last->count;
  k1core_put_bytes(log->previous, last->digest, sizeof log->previous);
  k1core_tree_start(&log->tree, log->tree.sha256);
}

/* Only the name, which comes last, varies in length, so no two frames have the same bytes. */
bool k1core_log_add(k1core_log *log, k1core_frame *frame) {
  const uint64_t number = log->sealed_frames + log->tree.leaves;
  uint8_t head[1 + 2 * NUMBER_BYTES + K1CORE_HASH_BYTES];
  uint8_t leaf[K1CORE_HASH_BYTES];
  if (frame->name_length == 0 || frame->name_length > K1CORE_LOG_MAX_NAME_BYTES ||
      frame->time_us > K1CORE_LOG_MAX_NUMBER) {
    return false;
  }
  head[0] = LEAF_PREFIX;
  uint8_t *next = k1core_put_number(head + 1, number);
  next = k1core_put_number(next, frame->time_us);
  k1core_put_bytes(next, frame->sha256, sizeof frame->sha256);
  log->tree.sha256(leaf, head, sizeof head, (const uint8_t *)frame->name, frame->name_length);
  if (!k1core_tree_add(&log->tree, leaf)) {
    return false;
  }
  frame->number = number;
  return true;
}

void k1core_log_seal(k1core_log *log, k1core_seal *seal) {
  uint8_t body[K1CORE_LOG_ID_BYTES + 4 * NUMBER_BYTES + 2 * K1CORE_HASH_BYTES];
  seal->number = log->seals;
  seal->first = log->sealed_frames;
  seal->count = log->tree.leaves;
  k1core_tree_root(&log->tree, seal->root);
  k1core_put_bytes(seal->previous, log->previous, sizeof seal->previous);

  uint8_t *next = k1core_put_bytes(body, log->id, sizeof log->id);
  next = k1core_put_number(next, log->frame_size);
  next = k1core_put_number(next, seal->number);
  next = k1core_put_number(next, seal->first);
  next = k1core_put_number(next, seal->count);
  next = k1core_put_bytes(next, seal->root, sizeof seal->root);
  k1core_put_bytes(next, seal->previous, sizeof seal->previous);
  log->tree.sha256(seal->digest, seal_tag, sizeof seal_tag - 1, body, sizeof body);
  k1core_log_resume(log, seal);
}
