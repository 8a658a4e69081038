/* The Merkle tree of RFC 6962, section 2.1, built a leaf at a time in fixed memory.
 * Freestanding C99. No pointer may be null. */
#ifndef K1CORE_TREE_H
#define K1CORE_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define K1CORE_HASH_BYTES 32u
/* 1 to 16. Each level takes 32 bytes; a small system may define fewer, alike in all its files. */
#ifndef K1CORE_TREE_HEIGHT
#define K1CORE_TREE_HEIGHT 16u
#endif
#define K1CORE_TREE_MAX_LEAVES (UINT32_C(1) << K1CORE_TREE_HEIGHT)

/* The caller's SHA-256, of `head` and then `tail`. `digest` overlaps neither. A length may be 0. */
typedef void k1core_sha256(uint8_t digest[K1CORE_HASH_BYTES], const uint8_t *head,
                           size_t head_length, const uint8_t *tail, size_t tail_length);

/* The caller provides the memory, and may read `leaves`. */
typedef struct k1core_tree {
  k1core_sha256 *sha256;
  uint32_t leaves;
  /* The roots of the full subtrees, largest first: one for each bit that is set in `leaves`. */
  uint8_t peaks[K1CORE_TREE_HEIGHT][K1CORE_HASH_BYTES];
} k1core_tree;

/* Makes `tree` empty. */
void k1core_tree_start(k1core_tree *tree, k1core_sha256 *sha256);

/* Adds the leaf whose hash, SHA-256(0x00, data), is `leaf`. False if the tree is full. */
bool k1core_tree_add(k1core_tree *tree, const uint8_t leaf[K1CORE_HASH_BYTES]);

/* The Merkle Tree Hash of the leaves so far. More may be added afterwards. */
void k1core_tree_root(const k1core_tree *tree, uint8_t root[K1CORE_HASH_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
