#include "k1core_health.h"

#include <stddef.h>

/* For H bits a sample: 1 + ceil(20 / H), and 1 + CRITBINOM(512, 2^-H, 1 - 2^-20).
 * tests/random/test_health.py computes them again. */
static const struct {
  uint16_t eighths, repetition, proportion;
} cutoffs[] = {
    {1, 161, 497}, {2, 81, 468}, {4, 41, 410}, {8, 21, 311},
    {16, 11, 177}, {32, 6, 62}, {64, 4, 13},
};

bool k1core_health_start(k1core_health *health, uint32_t eighths) {
  for (size_t row = 0; row < sizeof cutoffs / sizeof cutoffs[0]; row++) {
    if (cutoffs[row].eighths == eighths) {
      health->repetition_cutoff = cutoffs[row].repetition;
      health->proportion_cutoff = cutoffs[row].proportion;
      health->repeated = health->repetitions = health->position = 0;
      return true;
    }
  }
  return false;
}

bool k1core_health_check(k1core_health *health, uint16_t sample) {
  if (sample != health->repeated) {
    health->repeated = sample;
    health->repetitions = 0;
  }
  health->repetitions++;

  if (health->position == 0) {
    health->counted = sample;
    health->occurrences = 0;
  }
  if (sample == health->counted) {
    health->occurrences++;
  }
  health->position = (uint16_t)((health->position + 1u) % K1CORE_HEALTH_WINDOW);

  return health->repetitions < health->repetition_cutoff &&
         health->occurrences < health->proportion_cutoff;
}
