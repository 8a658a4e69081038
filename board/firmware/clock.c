#include "clock.h"

#include "mmio.h"

#define GLOBAL_TIMER_LOW 0xf8f00200u
#define GLOBAL_TIMER_HIGH 0xf8f00204u
#define GLOBAL_TIMER_CONTROL 0xf8f00208u
#define ENABLED_WITHOUT_PRESCALER 0x1u

/* The timer runs at half the processor's rate, so a tick is 3 ns. This is 2^10 * 0.003 * 2^16,
 * which spares a division and lasts for six years. */
#define MICROSECONDS_PER_TICK_SCALED 201327u

void clock_start(void) { mmio_write(GLOBAL_TIMER_CONTROL, ENABLED_WITHOUT_PRESCALER); }

uint64_t clock_microseconds(void) {
  const uint32_t before = mmio_read(GLOBAL_TIMER_HIGH);
  const uint32_t low = mmio_read(GLOBAL_TIMER_LOW);
  const uint32_t high = mmio_read(GLOBAL_TIMER_HIGH);
  /* If the low word wrapped between the reads, then it has just been zero. */
  const uint64_t ticks = (uint64_t)high << 32 | (high == before ? low : 0u);
  return (ticks >> 10) * MICROSECONDS_PER_TICK_SCALED >> 16;
}
