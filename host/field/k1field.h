/* The driver of the HLS field core: freestanding C99, no allocation, no loop without a bound.
 * It takes the transport's type from k1core.h, and needs no code of that driver. */
#ifndef K1FIELD_H
#define K1FIELD_H

#include "k1_field.h"
#include "k1core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The values never change; new ones may be added. */
typedef enum k1field_status {
  K1FIELD_OK = 0,
  K1FIELD_ERROR_BAD_OPERAND = 1,
  K1FIELD_ERROR_BAD_OPERATION = 2,
  K1FIELD_ERROR_ARGUMENT = 3,
  K1FIELD_ERROR_IDENTITY = 4,
  K1FIELD_ERROR_BUS = 5,
  K1FIELD_ERROR_TIMEOUT = 6,
  K1FIELD_ERROR_LOCK = 7,
  K1FIELD_ERROR_PROTOCOL = 8
} k1field_status;

/* The caller provides the memory; the field is the driver's. */
typedef struct k1field_device {
  const k1core_transport *transport;
} k1field_device;

/* Binds `device` to `transport`, which must outlive it.
 * K1FIELD_ERROR_IDENTITY for any other device, the signing core included.
 * A kernel from Vitis has no identity until it has run. So a device that reads as an idle HLS block
 * with none, and proves to have both operands, is run once on zeros. No other is written to. */
k1field_status k1field_init(k1field_device *device, const k1core_transport *transport);

/* result = a `operation` b modulo p, with the codes and the word order of k1_field.h.
 *
 * `result` may overlap the operands. `b` may be null for K1_FIELD_SQUARE.
 * K1FIELD_ERROR_ARGUMENT, with nothing written, for any other null pointer or a device that
 * k1field_init did not accept. Any other failure zeroes `result`.
 * Whatever the status, and as far as the core still answers, it is left idle with zeros in its
 * operand and result registers. Polls CONTROL at most 6 * poll_limit times. */
k1field_status k1field_compute(const k1field_device *device, uint32_t result[K1_FIELD_WORDS],
                               uint32_t operation, const uint32_t a[K1_FIELD_WORDS],
                               const uint32_t b[K1_FIELD_WORDS]);

/* What a status means, in static storage. Never null. */
const char *k1field_status_text(k1field_status status);

#ifdef __cplusplus
}
#endif

#endif
