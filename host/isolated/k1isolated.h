/* The driver of the isolated signer's mailbox: freestanding C99, no allocation, and no waiting.
 * No pointer may be null. Any call can end in K1CORE_ERROR_BUS or _LOCK. docs/isolated.md explains
 * the design. */
#ifndef K1ISOLATED_H
#define K1ISOLATED_H

#include "k1isolated_mailbox.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct k1isolated_state {
  uint32_t phase;   /* A k1isolated_phase */
  uint32_t failure; /* With K1ISOLATED_FAILED, the k1core_status that stopped the firmware. */
  uint32_t waiting; /* Messages */
  bool locked;
} k1isolated_state;

/* Call this before the others. K1CORE_ERROR_IDENTITY or _VERSION if it is no such mailbox. */
k1core_status k1isolated_get_state(const k1core_transport *transport, k1isolated_state *state);

/* Hands over `provisions` and locks. K1CORE_ERROR_NOT_PERMITTED, with nothing sent, if it is locked
 * already. The caller wipes its own copy. The first message then has the public key. */
k1core_status k1isolated_provision(const k1core_transport *transport,
                                   const k1isolated_provisions *provisions);

/* Copies the oldest message, which stays in the mailbox. K1CORE_BUSY if there is none. */
k1core_status k1isolated_peek(const k1core_transport *transport, k1isolated_message *message,
                              uint32_t *number);

/* Frees that message, so store it first. Nothing happens unless it is still the oldest. */
k1core_status k1isolated_acknowledge(const k1core_transport *transport, uint32_t number);

#ifdef __cplusplus
}
#endif

#endif
