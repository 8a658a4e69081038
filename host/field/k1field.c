/* The register protocol of docs/hls-interface.md, "Running an operation". */
#include "k1field.h"

#include "k1field_registers.h"

#define WORD_BYTES 4u

#define RETURN_ON_FAILURE(call)       \
  do {                                \
    k1field_status failure_ = (call); \
    if (failure_ != K1FIELD_OK) {     \
      return failure_;                \
    }                                 \
  } while (0)

static const uint32_t ZERO[K1_FIELD_WORDS] = {0};

static k1field_status get(const k1core_transport *bus, uint32_t *value, uint32_t offset) {
  return bus->read(bus->context, offset, value) ? K1FIELD_OK : K1FIELD_ERROR_BUS;
}

static k1field_status put(const k1core_transport *bus, uint32_t offset, uint32_t value) {
  return bus->write(bus->context, offset, value) ? K1FIELD_OK : K1FIELD_ERROR_BUS;
}

static k1field_status lock(const k1core_transport *bus) {
  return !bus->lock || bus->lock(bus->context) ? K1FIELD_OK : K1FIELD_ERROR_LOCK;
}

static void unlock(const k1core_transport *bus) {
  if (bus->unlock) {
    bus->unlock(bus->context);
  }
}

static k1field_status put_number(const k1core_transport *bus, uint32_t offset,
                                 const uint32_t number[K1_FIELD_WORDS]) {
  for (uint32_t word = 0; word < K1_FIELD_WORDS; word++) {
    RETURN_ON_FAILURE(put(bus, offset + word * WORD_BYTES, number[word]));
  }
  return K1FIELD_OK;
}

/* Polls CONTROL until START is clear and `flag` is set. Each poll clears DONE. */
static k1field_status await(const k1core_transport *bus, uint32_t flag) {
  for (uint32_t poll = 0; poll < bus->poll_limit; poll++) {
    uint32_t control = 0;
    if (poll > 0 && bus->wait && !bus->wait(bus->context)) {
      return K1FIELD_ERROR_BUS;
    }
    RETURN_ON_FAILURE(get(bus, &control, K1FIELD_REG_CONTROL));
    if ((control & (K1FIELD_CONTROL_START | flag)) == flag) {
      return K1FIELD_OK;
    }
  }
  return K1FIELD_ERROR_TIMEOUT;
}

/* A write toggles ISR, so only the bits that are set may be written. */
static k1field_status acknowledge(const k1core_transport *bus) {
  uint32_t pending = 0;
  RETURN_ON_FAILURE(get(bus, &pending, K1FIELD_REG_ISR));
  return pending ? put(bus, K1FIELD_REG_ISR, pending) : K1FIELD_OK;
}

static k1field_status run(const k1core_transport *bus, uint32_t operation,
                          const uint32_t a[K1_FIELD_WORDS], const uint32_t b[K1_FIELD_WORDS]) {
  /* This also takes away a DONE left by a program that died. */
  RETURN_ON_FAILURE(await(bus, K1FIELD_CONTROL_IDLE));
  RETURN_ON_FAILURE(put(bus, K1FIELD_REG_OPERATION, operation));
  RETURN_ON_FAILURE(put_number(bus, K1FIELD_REG_A, a));
  RETURN_ON_FAILURE(put_number(bus, K1FIELD_REG_B, b));
  RETURN_ON_FAILURE(put(bus, K1FIELD_REG_CONTROL, K1FIELD_CONTROL_START));
  RETURN_ON_FAILURE(await(bus, K1FIELD_CONTROL_DONE));
  return acknowledge(bus);
}

static k1field_status interpret(uint32_t verdict) {
  switch (verdict) {
  case K1_FIELD_OK:
    return K1FIELD_OK;
  case K1_FIELD_BAD_OPERAND:
    return K1FIELD_ERROR_BAD_OPERAND;
  case K1_FIELD_BAD_OPERATION:
    return K1FIELD_ERROR_BAD_OPERATION;
  default:
    return K1FIELD_ERROR_PROTOCOL;
  }
}

static k1field_status transact(const k1core_transport *bus, uint32_t result[K1_FIELD_WORDS],
                               uint32_t operation, const uint32_t a[K1_FIELD_WORDS],
                               const uint32_t b[K1_FIELD_WORDS]) {
  uint32_t verdict = 0;
  uint32_t enabled = 0;

  /* Without GIE this raises no interrupt. A reset would zero part of an operand or of the result
   * and leave the status good; it zeroes IER too, which gives it away below. */
  RETURN_ON_FAILURE(put(bus, K1FIELD_REG_IER, K1FIELD_INTERRUPT_DONE));
  if (bus->uses_interrupt) {
    RETURN_ON_FAILURE(put(bus, K1FIELD_REG_GIE, K1FIELD_GIE_ENABLE));
  }
  RETURN_ON_FAILURE(run(bus, operation, a, b));
  RETURN_ON_FAILURE(get(bus, &verdict, K1FIELD_REG_STATUS));
  for (uint32_t word = 0; word < K1_FIELD_WORDS; word++) {
    RETURN_ON_FAILURE(get(bus, &result[word], K1FIELD_REG_RESULT + word * WORD_BYTES));
  }
  RETURN_ON_FAILURE(get(bus, &enabled, K1FIELD_REG_IER));
  return enabled == K1FIELD_INTERRUPT_DONE ? interpret(verdict) : K1FIELD_ERROR_PROTOCOL;
}

/* RESULT cannot be written, so it is cleared by computing zero times zero. */
static k1field_status clear(const k1core_transport *bus) {
  return run(bus, K1_FIELD_MULTIPLY, ZERO, ZERO);
}

static k1field_status transact_and_clear(const k1core_transport *bus,
                                         uint32_t result[K1_FIELD_WORDS], uint32_t operation,
                                         const uint32_t a[K1_FIELD_WORDS],
                                         const uint32_t b[K1_FIELD_WORDS]) {
  RETURN_ON_FAILURE(lock(bus));
  const k1field_status status = transact(bus, result, operation, a, b);
  const k1field_status cleared = clear(bus);
  if (status == K1FIELD_OK && cleared != K1FIELD_OK) {
    (void)clear(bus); /* The first fault came while clearing, which it must not cut short. */
  }
  unlock(bus);
  return status == K1FIELD_OK ? cleared : status;
}

/* Whether the word at `offset` keeps what is written to it. It is left as it was. */
static k1field_status require_operand(const k1core_transport *bus, uint32_t offset) {
  uint32_t before = 0;
  uint32_t kept = 0;
  RETURN_ON_FAILURE(get(bus, &before, offset));
  RETURN_ON_FAILURE(put(bus, offset, ~before));
  RETURN_ON_FAILURE(get(bus, &kept, offset));
  RETURN_ON_FAILURE(put(bus, offset, before));
  return kept == ~before ? K1FIELD_OK : K1FIELD_ERROR_IDENTITY;
}

/* Vitis's register block shows an output only once the kernel has run. Another HLS kernel may look
 * the same and do harm if started, so the block must be idle and have this one's operands. */
static k1field_status reveal_identity(const k1core_transport *bus, uint32_t *identity) {
  const uint32_t last_word = (K1_FIELD_WORDS - 1u) * WORD_BYTES;
  uint32_t control = 0;
  RETURN_ON_FAILURE(get(bus, identity, K1FIELD_REG_IDENTITY)); /* Another user may have run it. */
  if (*identity != 0) {
    return K1FIELD_OK;
  }
  RETURN_ON_FAILURE(get(bus, &control, K1FIELD_REG_CONTROL));
  if (control != K1FIELD_CONTROL_IDLE) {
    return K1FIELD_ERROR_IDENTITY;
  }
  RETURN_ON_FAILURE(require_operand(bus, K1FIELD_REG_B + last_word));
  RETURN_ON_FAILURE(require_operand(bus, K1FIELD_REG_A + last_word));
  RETURN_ON_FAILURE(clear(bus));
  return get(bus, identity, K1FIELD_REG_IDENTITY);
}

k1field_status k1field_init(k1field_device *device, const k1core_transport *transport) {
  uint32_t identity = 0;
  if (!device) {
    return K1FIELD_ERROR_ARGUMENT;
  }
  device->transport = NULL;
  if (!transport || !transport->read || !transport->write || transport->poll_limit == 0 ||
      !transport->lock != !transport->unlock) {
    return K1FIELD_ERROR_ARGUMENT;
  }
  RETURN_ON_FAILURE(get(transport, &identity, K1FIELD_REG_IDENTITY));
  if (identity == 0) {
    RETURN_ON_FAILURE(lock(transport));
    const k1field_status status = reveal_identity(transport, &identity);
    unlock(transport);
    RETURN_ON_FAILURE(status);
  }
  if (identity != K1FIELD_IDENTITY) {
    return K1FIELD_ERROR_IDENTITY;
  }
  device->transport = transport;
  return K1FIELD_OK;
}

k1field_status k1field_compute(const k1field_device *device, uint32_t result[K1_FIELD_WORDS],
                               uint32_t operation, const uint32_t a[K1_FIELD_WORDS],
                               const uint32_t b[K1_FIELD_WORDS]) {
  if (!device || !device->transport || !result || !a || (!b && operation != K1_FIELD_SQUARE)) {
    return K1FIELD_ERROR_ARGUMENT;
  }
  const k1field_status status =
      transact_and_clear(device->transport, result, operation, a, b ? b : ZERO);
  if (status != K1FIELD_OK) {
    volatile uint32_t *words = result; /* A plain loop may become a call to memset. */
    for (uint32_t word = 0; word < K1_FIELD_WORDS; word++) {
      words[word] = 0;
    }
  }
  return status;
}

const char *k1field_status_text(k1field_status status) {
  switch (status) {
  case K1FIELD_OK:
    return "success";
  case K1FIELD_ERROR_BAD_OPERAND:
    return "an operand is not below p";
  case K1FIELD_ERROR_BAD_OPERATION:
    return "the core knows no such operation code";
  case K1FIELD_ERROR_ARGUMENT:
    return "an argument is null or out of range, or the device is not initialised";
  case K1FIELD_ERROR_IDENTITY:
    return "the device is not the HLS field core: its identity register is wrong";
  case K1FIELD_ERROR_BUS:
    return "an access to the core failed";
  case K1FIELD_ERROR_TIMEOUT:
    return "the core did not finish in time";
  case K1FIELD_ERROR_LOCK:
    return "the core could not be locked";
  case K1FIELD_ERROR_PROTOCOL:
    return "the core was reset during the operation, or gave a status that it does not have";
  }
  return "unknown status";
}
