/* Attaches a whole device. Only Linux has links. */
#include "k1core_mbedtls.h"

#if defined(__linux__)
#include "k1core_link.h"

k1core_status k1core_mbedtls_attach_link(k1core_link *link, char *reason) {
  k1core_service *services[K1CORE_CURVES];
  for (k1core_curve curve = 0; curve < K1CORE_CURVES; curve++) {
    const k1core_status status = k1core_link_service_for(link, &services[curve], reason, curve);
    if (status != K1CORE_OK && status != K1CORE_ERROR_UNSUPPORTED) {
      return status;
    }
  }
  k1core_mbedtls_attach(NULL);
  for (k1core_curve curve = 0; curve < K1CORE_CURVES; curve++) {
    if (services[curve]) {
      k1core_mbedtls_attach(services[curve]);
    }
  }
  reason[0] = '\0';
  return K1CORE_OK;
}
#endif
