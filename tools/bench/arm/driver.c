/* The C driver on a core that is done at the first poll. Its registers are plain memory, reached as
 * in docs/driver.md, so each instruction is the driver's own or its transport's. */
#include "job.h"
#include "k1core.h"
#include "k1core_registers.h"

static uint32_t registers[K1CORE_WINDOW_BYTES / 4] = {
    [K1CORE_REG_IDENTITY / 4] = K1CORE_IDENTITY,
    [K1CORE_REG_VERSION / 4] =
        K1CORE_VERSION_MAJOR << K1CORE_VERSION_MAJOR_SHIFT | K1CORE_VERSION_MINOR,
    [K1CORE_REG_CAPACITY / 4] = 1,
    [K1CORE_REG_STATUS / 4] = K1CORE_STATUS_DONE_MASK,
};

static bool read_word(void *base, uint32_t offset, uint32_t *value) {
  *value = ((volatile uint32_t *)base)[offset / 4];
  return true;
}

static bool write_word(void *base, uint32_t offset, uint32_t value) {
  ((volatile uint32_t *)base)[offset / 4] = value;
  return true;
}

static const k1core_transport transport = {
    .context = registers, .read = read_word, .write = write_word, .poll_limit = 1};
static const k1core_key key = {.loaded = true};
static const uint8_t point[K1CORE_PUBLIC_KEY_BYTES] = {4};
static k1core_device device;

bool job_open(void) { return k1core_init(&device, &transport) == K1CORE_OK; }

bool job_sign(void) {
  return k1core_sign(&device, outputs.signature, NULL, &key, inputs.digest, DIGEST_BYTES, NULL) ==
         K1CORE_OK;
}

bool job_verify(void) {
  return k1core_verify(&device, point, inputs.digest, DIGEST_BYTES, inputs.signature, false) ==
         K1CORE_OK;
}

bool job_ecdh(void) { return k1core_exchange(&device, outputs.shared, &key, point) == K1CORE_OK; }
