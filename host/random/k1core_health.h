/* The two continuous health tests of NIST SP 800-90B, section 4.4, with a false alarm in 2^40.
 * They find a source that has broken. They do not show that a source has any entropy. */
#ifndef K1CORE_HEALTH_H
#define K1CORE_HEALTH_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define K1CORE_HEALTH_WINDOW 512u

/* The caller provides the memory; the fields are the tests'. */
typedef struct k1core_health {
  uint16_t repetition_cutoff;
  uint16_t proportion_cutoff;
  uint16_t repeated; /* The latest sample, and how many in a row have had its value. */
  uint16_t repetitions;
  uint16_t counted; /* The window's first sample, and how many in the window have had its value. */
  uint16_t occurrences;
  uint16_t position; /* In the window. */
} k1core_health;

/* `eighths` is a sample's min-entropy in eighths of a bit. False unless 1, 2, 4, ... or 64. */
bool k1core_health_start(k1core_health *health, uint32_t eighths);

/* False if `sample` fails a test. `health` must then be started again. */
bool k1core_health_check(k1core_health *health, uint16_t sample);

#ifdef __cplusplus
}
#endif

#endif
