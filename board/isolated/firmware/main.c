/* Tests the signing core, waits for the lock, and then signs for as long as the chip has power. */
#include "hardware.h"
#include "signer.h"

static void take_provisions(k1isolated_provisions *provisions) {
  CONTROL[STATE] = K1ISOLATED_READY;
  while (!flag(IS_LOCKED)) {
  }
  read_words(provisions, PROVISION, sizeof *provisions);
  for (size_t i = 0; i < sizeof *provisions / sizeof *PROVISION; i++) {
    PROVISION[i] = 0;
  }
}

static k1core_status run(k1core_device *device) {
  k1isolated_provisions provisions;
  k1core_key key;
  take_provisions(&provisions);
  k1core_status status = k1core_load_key(device, &key, provisions.key, K1CORE_MAY_SIGN);
  k1core_wipe(provisions.key, sizeof provisions.key);
  if (status == K1CORE_OK) {
    status = sign_frames(device, &key, &provisions);
    (void)k1core_erase_key(device, &key);
  }
  k1core_wipe(&provisions, sizeof provisions);
  return status;
}

int main(void) {
  k1core_device device;
  k1core_status status = k1core_init(&device, &core_transport);
  if (status == K1CORE_OK) {
    status = k1core_self_test(&device, NULL);
  }
  if (status == K1CORE_OK) {
    status = run(&device);
  }
  CONTROL[STATE] = K1ISOLATED_FAILED | (uint32_t)status << K1ISOLATED_STATE_STATUS_SHIFT;
  return 0;
}
