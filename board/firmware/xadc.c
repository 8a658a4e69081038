#include "xadc.h"

#include "clock.h"
#include "mmio.h"

#define XADCIF_CFG 0xf8007100u
#define XADCIF_MSTS 0xf800710cu
#define XADCIF_CMDFIFO 0xf8007110u
#define XADCIF_RDFIFO 0xf8007114u
#define XADCIF_MCTL 0xf8007118u

/* Enabled; both edge selects; a quarter of the PCAP clock, at most 50 MHz; 20 idle cycles. */
#define CFG_RUNNING (0x80000000u | 0x3000u | 0x100u | 20u)
#define MSTS_NO_ANSWER 0x100u
#define MCTL_RESET 0x10u

#define NOTHING 0u
#define READ(address) (1u << 26 | (address) << 16)
#define WRITE(address, value) (2u << 26 | (address) << 16 | (value))

/* The XADC's own registers (UG480). */
#define TEMPERATURE 0x00u
#define CONFIGURATION_0 0x40u
#define CONFIGURATION_1 0x41u
#define TEMPERATURE_UNAVERAGED 0x0000u
#define SEQUENCER_MODE 0xf000u
#define SINGLE_CHANNEL 0x3000u
/* Outside the default mode, the factory's corrections apply only if these bits are set. */
#define CALIBRATED 0x00f0u

/* A conversion takes 26 cycles of a clock of 1 MHz or more. A quicker read could repeat one. */
#define SAMPLE_MICROSECONDS 50u
/* A poll takes more than 10 ns, so this many outlast any wait here. */
#define POLL_LIMIT 20000u

/* Each command pushes out one word: the answer to the command before it. */
static bool exchange(uint16_t *answer, uint32_t command) {
  mmio_write(XADCIF_CMDFIFO, command);
  for (uint32_t poll = 0; poll < POLL_LIMIT; poll++) {
    if (!(mmio_read(XADCIF_MSTS) & MSTS_NO_ANSWER)) {
      *answer = (uint16_t)mmio_read(XADCIF_RDFIFO);
      return true;
    }
  }
  return false;
}

static bool read_register(uint16_t *value, uint32_t address) {
  return exchange(value, READ(address)) && exchange(value, NOTHING);
}

bool xadc_start(void) {
  uint16_t ignored;
  uint16_t settings; /* The other bits switch alarms off, and stay as the loader left them. */
  mmio_write(XADCIF_MCTL, MCTL_RESET);
  mmio_write(XADCIF_MCTL, 0);
  mmio_write(XADCIF_CFG, CFG_RUNNING);
  return exchange(&ignored, WRITE(CONFIGURATION_0, TEMPERATURE_UNAVERAGED)) &&
         read_register(&settings, CONFIGURATION_1) &&
         exchange(&ignored, WRITE(CONFIGURATION_1,
                                  (settings & ~SEQUENCER_MODE) | SINGLE_CHANNEL | CALIBRATED));
}

bool xadc_sample(uint16_t *sample) {
  const uint64_t start = clock_microseconds();
  for (uint32_t poll = 0; poll < POLL_LIMIT; poll++) {
    if (clock_microseconds() - start >= SAMPLE_MICROSECONDS) {
      return read_register(sample, TEMPERATURE);
    }
  }
  return false;
}
