/* A proof for each function of k1field.h. Only k1field_init writes a device, and it leaves the
 * invariant below, so each proof holds after any sequence of calls. */
#include "k1field.c" /* For the static `await`. */
#include "world.h"

static bool is_sound(const k1field_device *device) {
  return !device->transport || is_usable(device->transport);
}

static uint32_t *any_number(void) {
  return null_or(any_buffer(K1_FIELD_WORDS * sizeof(uint32_t), _Alignof(uint32_t)));
}

/* Callers are proved with this in place of the polling loop, which writes nothing. */
k1field_status stand_in_await(const k1core_transport *bus, uint32_t flag) {
  k1field_status any_status;
  check_turn(bus);
  return any_status;
}

void prove_await(void) {
  begin_turn();
  const k1field_status status = await(&transport, any_word());
  end_turn();
  COVER(status == K1FIELD_OK, "it succeeds");
  COVER(status == K1FIELD_ERROR_TIMEOUT && transport.poll_limit == UINT32_MAX,
        "the longest wait times out");
  COVER(status == K1FIELD_ERROR_BUS, "an access fails");
}

void prove_k1field_init(void) {
  k1field_device device;
  k1field_device *given = null_or(&device);
  begin_with_any_transport();
  const k1field_status status = k1field_init(given, null_or(&transport));
  CHECK(!given || is_sound(&device), "the device is sound");
  check_transport();
  COVER(status == K1FIELD_OK, "it succeeds");
  COVER(status == K1FIELD_ERROR_IDENTITY, "it refuses another device");
}

void prove_k1field_compute(void) {
  k1field_device device;
  begin_with_any_transport();
  device.transport = null_or(&transport);
  __CPROVER_assume(is_sound(&device));
  const k1field_status status =
      k1field_compute(null_or(&device), any_number(), any_word(), any_number(), any_number());
  CHECK(is_sound(&device), "the device stays sound");
  check_transport();
  COVER(status == K1FIELD_OK, "it succeeds");
  COVER(status == K1FIELD_ERROR_TIMEOUT, "it times out");
}

void prove_k1field_status_text(void) {
  const uint32_t status = any_word();
  CHECK(is_text(k1field_status_text(status)), "every status has a text");
  COVER(status == UINT32_MAX, "it returns for an unknown status");
}
