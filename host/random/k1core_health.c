#include "k1core_health.h"

#include <stddef.h>

/* For H bits a sample: 1 + ceil(40 / H), and 1 + CRITBINOM(512, 2^-H, 1 - 2^-40). That is
 * the lowest rate that SP 800-90B recommends. tests/random/test_health.py computes them too. */
static const struct {
  uint16_t eighths, repetition, proportion;
} cutoffs[] = {
    {1, 321, 506}, {2, 161, 483}, {4, 81, 432}, {8, 41, 336},
    {16, 21, 201}, {32, 11, 78}, {64, 6, 19},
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
