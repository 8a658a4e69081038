/* A core by its name, as a k1core_service that threads may share. For Linux.
 *
 * The child of a fork may go on using a link, but not the slots that its parent holds.
 */
#ifndef K1CORE_LINK_H
#define K1CORE_LINK_H

#include "k1core_linux.h"
#include "k1core_service.h"

#ifdef __cplusplus
extern "C" {
#endif

/* "sim" loads this library from the dynamic linker's path, so a board needs no Verilator. */
#define K1CORE_SIMULATOR_LIBRARY "libk1core-sim.so"

typedef struct k1core_link k1core_link;

/* `name` is "sim", "uio:PATH" or "mem:ADDRESS". Null means the one in K1CORE_DEVICE, or else that
 * of k1core_linux_default_device. A failure sets `*link` to null and `reason` to a text; the
 * statuses are those of k1core_linux_open and k1core_init. */
k1core_status k1core_link_open(k1core_link **link, char reason[K1CORE_REASON_BYTES],
                               const char *name);

/* Valid until k1core_link_close. It waits up to five seconds for other programs to free a slot. */
k1core_service *k1core_link_service(k1core_link *link);

/* Release held keys first. No other thread may be using `link`. Null is allowed. */
void k1core_link_close(k1core_link *link);

#ifdef __cplusplus
}
#endif

#endif
