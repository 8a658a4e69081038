/* Check the core, sign and verify one digest, then sign frames. See docs/firmware.md. */
#include "console.h"
#include "example_inputs.h"
#include "fabric.h"
#include "frames.h"
#include "k1core.h"
#include "start.h"
#include "steps.h"
#include "transport.h"

static void copy_number(uint8_t *to, const uint8_t *from) {
  for (size_t i = 0; i < K1CORE_NUMBER_BYTES; i++) {
    to[i] = from[i];
  }
}

static bool find_core(k1core_device *device) {
  const char *problem = fabric_problem();
  if (problem) {
    return fail("fabric", problem);
  }
  console_text("core at:        0x");
  console_hex_word(FIRMWARE_CORE_ADDRESS);
  console_text("\n");
  return succeeds("identity", k1core_init(device, &mapped_transport));
}

static bool test_core(k1core_device *device) {
  const char *step = NULL;
  const k1core_status status = k1core_self_test(device, &step);
  console_text(status == K1CORE_OK ? "self test:      passed\n" : "self test:      failed\n");
  return succeeds(step ? step : "self test", status);
}

/* Replace this with a read from your own store of secrets. */
static void fetch_secret(uint8_t secret[K1CORE_NUMBER_BYTES]) {
  console_text("key:            the published example key; replace it with your own\n");
  copy_number(secret, published_example_key);
}

static bool load_key(k1core_device *device, k1core_key *key) {
  uint8_t secret[K1CORE_NUMBER_BYTES];
  fetch_secret(secret);
  const k1core_status status = k1core_load_key(device, key, secret, K1CORE_MAY_SIGN);
  k1core_wipe(secret, sizeof secret);
  return succeeds("load the key", status);
}

static bool rejects_changed_digest(k1core_device *device, const uint8_t *public_key,
                                   const uint8_t *signature) {
  uint8_t digest[K1CORE_NUMBER_BYTES];
  copy_number(digest, example_digest);
  digest[0] ^= 1u;
  const k1core_status status =
      k1core_verify(device, public_key, digest, sizeof digest, signature, true);
  if (status != K1CORE_NOT_VALID) {
    return fail("changed digest",
                status == K1CORE_OK ? "the core accepted it" : k1core_status_text(status));
  }
  return true;
}

/* The signature is shown only once it has been checked: beside the right one for the same digest,
 * a wrong one can reveal the key. */
static bool sign_and_verify(k1core_device *device, const k1core_key *key) {
  uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES];
  uint8_t signature[K1CORE_SIGNATURE_BYTES];
  const bool good =
      succeeds("public key", k1core_public_key(device, public_key, key)) &&
      succeeds("sign", k1core_sign(device, signature, NULL, key, example_digest,
                                   sizeof example_digest, NULL)) &&
      succeeds("verify", k1core_verify(device, public_key, example_digest, sizeof example_digest,
                                       signature, true)) &&
      rejects_changed_digest(device, public_key, signature);
  if (good) {
    print_hex("public key:     ", public_key, sizeof public_key);
    print_hex("digest:         ", example_digest, sizeof example_digest);
    print_hex("signature:      ", signature, sizeof signature);
    console_text("verify:         valid\nchanged digest: rejected\n");
  }
  k1core_wipe(signature, sizeof signature);
  return good;
}

int main(void) {
  k1core_device device;
  k1core_key key;
  console_open();
  console_text("k1core firmware example\n");
  if (!find_core(&device) || !test_core(&device) || !load_key(&device, &key)) {
    return EXIT_FAILED;
  }
  const bool signed_well = sign_and_verify(&device, &key);
  if (!erase_key(&device, &key) || !signed_well || !sign_frames(&device)) {
    return EXIT_FAILED;
  }
  console_text("PASSED\n");
  return EXIT_PASSED;
}
