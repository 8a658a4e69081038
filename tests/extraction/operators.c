/* Every construct that the front end reads, for test_front_end.py. */
#include <stdint.h>

typedef unsigned _BitInt(192) wide;

typedef struct {
  uint64_t low;
  wide high;
} pair;

static void mix(pair *out, const uint64_t in[2], uint8_t flag) {
  const uint64_t first = in[0], second = in[1];
  out->low = flag ? first : second;
  out->high = (wide)in[0] << 100 | (wide)in[1] * out->low;
}

void operators(uint64_t out[12], const uint64_t a[2], const uint64_t b[2]) {
  const uint64_t x = a[0], y = b[0];
  pair mixed;
  out[0] = x + y;
  out[1] = x - y;
  out[2] = x * y;
  out[3] = (x & a[1]) | (y ^ ~b[1]);
  out[4] = x << 7 | y >> 59;
  out[5] = (uint64_t)((int64_t)x >> 13);
  out[6] = (uint64_t)(int8_t)y;
  out[7] = (uint64_t)(((__int128)x - (__int128)y) >> 64);
  out[8] = (uint8_t)((uint8_t)x - (uint8_t)y) + (uint64_t)!!(y & 6);
  mix(&mixed, b, (uint8_t)(x & 3));
  out[9] = mixed.low;
  out[10] = (uint64_t)(mixed.high >> 90);
  out[11] = out[0] + 0xfffffffffffffff0u;
}
