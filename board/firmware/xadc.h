/* The die's temperature, through the processor's own port to the XADC (UG585, chapter 30).
 * That port works only while the design in the fabric has no XADC of its own. */
#ifndef XADC_H
#define XADC_H

#include <stdbool.h>
#include <stdint.h>

/* Has the XADC convert the temperature alone, with no averaging, which would remove the noise.
 * Its calibration is on, and its alarms stay as they are. Needs clock_start first. */
bool xadc_start(void);

/* All 16 bits of a conversion that no earlier call has given. False if the XADC does not answer. */
bool xadc_sample(uint16_t *sample);

#endif
