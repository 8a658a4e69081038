#include "cores.h"

#include <openssl/conf.h>
#include <openssl/ec.h>
#include <openssl/objects.h>
#include <string.h>

const char *k1_group_name(k1core_curve curve) {
  const int nist = EC_curve_nist2nid(k1core_curve_name(curve));
  return nist == NID_undef ? k1core_curve_name(curve) : OSSL_EC_curve_nid2name(nist);
}

k1core_curve k1_curve_of_group(const char *name) {
  k1core_curve curve = 0;
  while (curve < K1CORE_CURVES && strcmp(name, k1_group_name(curve)) != 0) {
    curve++;
  }
  return curve;
}

static int choose(const char *name, int length, void *context) {
  k1_provider *provider = context;
  for (k1core_curve curve = 0; name && curve < K1CORE_CURVES; curve++) {
    const char *known = k1core_curve_name(curve);
    if (strlen(known) == (size_t)length && memcmp(known, name, strlen(known)) == 0) {
      return provider->chosen[curve] = true;
    }
  }
  return false;
}

bool k1_choose_curves(k1_provider *provider, const char *list) {
  for (k1core_curve curve = 0; curve < K1CORE_CURVES; curve++) {
    provider->chosen[curve] = !list;
  }
  return !list || CONF_parse_list(list, ',', true, choose, provider) > 0;
}

/* With `opening` held. K1CORE_ERROR_UNSUPPORTED only if an open device has said so. */
static k1core_status reach(k1_provider *provider, k1core_service **service, char *reason,
                           k1core_curve curve) {
  *service = NULL;
  if (!provider->link && k1core_link_open(&provider->link, reason, provider->device) != K1CORE_OK) {
    return K1CORE_ERROR_BUS;
  }
  return k1core_link_service_for(provider->link, service, reason, curve);
}

bool k1_has_core(k1_provider *provider, k1core_curve curve) {
  char reason[K1CORE_REASON_BYTES];
  k1core_service *service;
  if (curve == K1CORE_CURVES || !provider->chosen[curve]) {
    return false;
  }
  (void)pthread_mutex_lock(&provider->opening);
  const k1core_status status = reach(provider, &service, reason, curve);
  (void)pthread_mutex_unlock(&provider->opening);
  return status != K1CORE_ERROR_UNSUPPORTED;
}

k1core_service *k1_service(k1_provider *provider, k1core_curve curve) {
  char reason[K1CORE_REASON_BYTES];
  k1core_service *service;
  (void)pthread_mutex_lock(&provider->opening);
  if (reach(provider, &service, reason, curve) == K1CORE_OK) {
    provider->used[curve] = service;
  } else {
    k1_fail(reason);
  }
  (void)pthread_mutex_unlock(&provider->opening);
  return service;
}
