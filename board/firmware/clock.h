/* Time since the Cortex-A9's global timer started. */
#ifndef CLOCK_H
#define CLOCK_H

#include <stdint.h>

void clock_start(void);

/* At the nominal 667 MHz; a slower processor's microseconds are longer. */
uint64_t clock_microseconds(void);

#endif
