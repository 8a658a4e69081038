/* What stands between a user's key and an untested core. Internal to the driver. */
#ifndef K1CORE_SELF_TEST_H
#define K1CORE_SELF_TEST_H

#include "k1core.h"

/* With the lock held. K1CORE_OK only if the identity is right and the self test has passed, now or
 * earlier, and `with_tweaks` only if it has covered those. */
k1core_status k1core_require_self_test(k1core_device *device, bool with_tweaks);

#endif
