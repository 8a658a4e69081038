#include "k1core_tree.h"

#include "k1core_bytes.h"

#define NODE_PREFIX 0x01u

static uint32_t count_peaks(uint32_t leaves) {
  uint32_t peaks = 0;
  for (; leaves; leaves >>= 1) {
    peaks += leaves & 1u;
  }
  return peaks;
}

/* Replaces `right` with the parent of the two. */
static void join(const k1core_tree *tree, uint8_t *right, const uint8_t *left) {
  uint8_t node[1 + 2 * K1CORE_HASH_BYTES];
  node[0] = NODE_PREFIX;
  k1core_put_bytes(k1core_put_bytes(node + 1, left, K1CORE_HASH_BYTES), right, K1CORE_HASH_BYTES);
  tree->sha256(right, node, sizeof node, node, 0);
}

void k1core_tree_start(k1core_tree *tree, k1core_sha256 *sha256) {
  tree->sha256 = sha256;
  tree->leaves = 0;
}

bool k1core_tree_add(k1core_tree *tree, const uint8_t leaf[K1CORE_HASH_BYTES]) {
  uint8_t peak[K1CORE_HASH_BYTES];
  uint32_t peaks = count_peaks(tree->leaves);
  if (tree->leaves >= K1CORE_TREE_MAX_LEAVES) {
    return false;
  }
  /* As in binary counting: each carry joins two subtrees of one size. */
  k1core_put_bytes(peak, leaf, sizeof peak);
  for (uint32_t carries = tree->leaves; carries & 1u; carries >>= 1) {
    join(tree, peak, tree->peaks[--peaks]);
  }
  /* No count up to 2^HEIGHT has more than HEIGHT bits set. */
  k1core_put_bytes(tree->peaks[peaks], peak, sizeof peak);
  tree->leaves++;
  return true;
}

/* RFC 6962 splits at the largest power of two, so an odd leaf is carried up and never repeated. */
void k1core_tree_root(const k1core_tree *tree, uint8_t root[K1CORE_HASH_BYTES]) {
  static const uint8_t nothing = 0;
  uint32_t peaks = count_peaks(tree->leaves);
  if (peaks == 0) {
    tree->sha256(root, &nothing, 0, &nothing, 0);
    return;
  }
  k1core_put_bytes(root, tree->peaks[--peaks], K1CORE_HASH_BYTES);
  while (peaks) {
    join(tree, root, tree->peaks[--peaks]);
  }
}
