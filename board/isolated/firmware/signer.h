/* Makes the log: takes frames from the queue, and posts each sealed batch as one message. */
#ifndef ISOLATED_SIGNER_H
#define ISOLATED_SIGNER_H

#include "k1isolated_mailbox.h"

/* `key` is loaded. The seed in `provisions` is overwritten as it is used. Returns only if the core
 * fails, and gives that status. */
k1core_status sign_frames(k1core_device *device, const k1core_key *key,
                          k1isolated_provisions *provisions);

#endif
