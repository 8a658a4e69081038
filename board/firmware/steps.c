#include "steps.h"

#include "console.h"
#include "fabric.h"

void print_hex(const char *label, const uint8_t *bytes, size_t length) {
  console_text(label);
  console_hex(bytes, length);
  console_text("\n");
}

bool fail(const char *step, const char *reason) {
  console_text("FAILED: ");
  console_text(step);
  console_text(": ");
  console_text(reason);
  console_text("\n");
  return false;
}

bool succeeds(const char *step, k1core_status status) {
  return status == K1CORE_OK || fail(step, k1core_status_text(status));
}

bool erase_key(k1core_device *device, k1core_key *key) {
  const k1core_status status = k1core_erase_key(device, key);
  if (status == K1CORE_OK) {
    console_text("key slot:       erased\n");
  } else {
    fabric_reset();
  }
  return succeeds("erase the key", status);
}
