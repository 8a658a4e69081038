/* The whole board design, simulated by Verilator and reached through the PS7's AXI3 pins.
 * Its clock runs only during these calls. */
#ifndef K1BOARD_SIM_H
#define K1BOARD_SIM_H

#include "k1core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct k1board_sim k1board_sim;

/* A design just configured and reset. */
k1board_sim *k1board_sim_open(void);
void k1board_sim_close(k1board_sim *sim);

/* To the window at `core_address`. Valid until k1board_sim_close. */
const k1core_transport *k1board_sim_transport(k1board_sim *sim, uint32_t core_address);

/* One incrementing burst of 1 to 16 beats, each of 1, 2 or 4 bytes, in the low bits of its word.
 * Addresses from 0x80000000 go to GP1. False if the answer is late, an error or malformed. */
bool k1board_sim_read(k1board_sim *sim, uint32_t address, uint32_t bytes, uint32_t beats,
                      uint32_t *words);
bool k1board_sim_write(k1board_sim *sim, uint32_t address, uint32_t bytes, uint32_t beats,
                       const uint32_t *words);

/* Lets `cycles` pass, and gives the interrupts' levels, the first core's lowest. */
uint32_t k1board_sim_wait(k1board_sim *sim, uint32_t cycles);

/* Queues a frame of at least one byte for the isolated signer's stream. The source offers it once the
 * earlier ones have gone, and no sooner than clock edge `start`. */
void k1board_sim_send(k1board_sim *sim, const uint8_t *frame, size_t length, uint64_t start);

/* How many frames have not been taken whole. */
size_t k1board_sim_unsent(const k1board_sim *sim);

/* Pulses the PS7's reset of the fabric. */
void k1board_sim_reset(k1board_sim *sim);

uint64_t k1board_sim_clock_edges(const k1board_sim *sim);

#ifdef __cplusplus
}
#endif

#endif
