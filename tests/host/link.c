/* Prints what a link to the device argv[1] gives for each curve, and then through the plain call:
 * the public key of the private key 7, or the status and its reason. */
#include <stdio.h>

#include "k1core_link.h"

static void show(k1core_service *service) {
  const uint8_t bytes[K1CORE_NUMBER_BYTES] = {[K1CORE_NUMBER_BYTES - 1] = 7};
  const k1core_secret secret = {.bytes = bytes};
  uint8_t point[K1CORE_PUBLIC_KEY_BYTES];
  const k1core_status status = k1core_service_public_key(service, point, &secret);
  printf("%d ", (int)status);
  for (size_t i = 0; status == K1CORE_OK && i < sizeof point; i++) {
    printf("%02x", point[i]);
  }
  printf("\n");
}

int main(int count, char **arguments) {
  char reason[K1CORE_REASON_BYTES];
  k1core_link *link;
  k1core_status status = k1core_link_open(&link, reason, arguments[count - 1]);
  if (status != K1CORE_OK) {
    printf("%d %s\n", (int)status, reason);
    return 0;
  }
  for (unsigned curve = 0; curve < K1CORE_CURVES; curve++) {
    k1core_service *service;
    status = k1core_link_service_for(link, &service, reason, (k1core_curve)curve);
    if (status == K1CORE_OK) {
      show(service);
    } else {
      printf("%d %s\n", (int)status, reason);
    }
  }
  show(k1core_link_service(link));
  k1core_link_close(link);
  return 0;
}
