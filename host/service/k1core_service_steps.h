/* The steps of a service's call, which the wide core's calls share. Internal to the service. */
#ifndef K1CORE_SERVICE_STEPS_H
#define K1CORE_SERVICE_STEPS_H

#include "k1core_service.h"

/* Puts the key that `context` describes into a free slot, and names that in `key`. */
typedef k1core_status k1core_loader(k1core_device *device, k1core_key *key, const void *context,
                                    uint32_t permissions);

/* Chooses a core, puts its service in `*service`, and takes its lock. `*key` then names the key for
 * the work: the copy there of `held`, unless that is null, or else what `load` has put in the borrowed
 * slot, unless that is null too. After success, and only then, k1core_service_end must follow, with
 * the status of the work. */
k1core_status k1core_service_begin(k1core_service **service, const k1core_key **key,
                                   const k1core_key *held, k1core_loader *load, const void *context,
                                   uint32_t permissions);
/* The same, for work that has no key. */
k1core_status k1core_service_begin_public(k1core_service **service);
k1core_status k1core_service_end(k1core_service *service, k1core_work work, k1core_status status);

/* As k1core_service_hold, but a failure need not zero `held`. `load` gets `context` for the first
 * core, and `further` for the others. */
k1core_status k1core_service_keep(k1core_service *service, k1core_key *held, k1core_loader *load,
                                  const void *context, const void *further);

#endif
