/* Which curves go to a core, and the way there. The curves are those of the driver. */
#ifndef K1CORE_PROVIDER_CORES_H
#define K1CORE_PROVIDER_CORES_H

#include "provider.h"

/* OpenSSL's name for the curve, such as "prime256v1". */
const char *k1_group_name(k1core_curve curve);

/* The reverse. K1CORE_CURVES for any other group. */
k1core_curve k1_curve_of_group(const char *name);

/* Takes the configuration's `curves`, such as "secp256k1,P-256". Null means all of them.
 * False if it names any other. */
bool k1_choose_curves(k1_provider *provider, const char *list);

/* Whether work on `curve`, which may be K1CORE_CURVES, is for a core. A device that cannot be
 * reached is taken to have each chosen curve, so that the work fails. No error is left. */
bool k1_has_core(k1_provider *provider, k1core_curve curve);

/* Opens the core if need be. Null, with an error on OpenSSL's queue, if that fails. */
k1core_service *k1_service(k1_provider *provider, k1core_curve curve);

#endif
