#include "k1isolated.h"

#define WORD_BYTES 4u
#define MAJOR_SHIFT 16u

/* A turn on the mailbox. After one access has failed, it makes no more. */
typedef struct {
  const k1core_transport *transport;
  k1core_status status;
  bool has_lock;
} turn;

static turn begin(const k1core_transport *transport) {
  turn made;
  made.transport = transport;
  made.has_lock = transport->lock && transport->lock(transport->context);
  made.status = transport->lock && !made.has_lock ? K1CORE_ERROR_LOCK : K1CORE_OK;
  return made;
}

static k1core_status end(const turn *self) {
  if (self->has_lock) {
    self->transport->unlock(self->transport->context);
  }
  return self->status;
}

static void require(turn *self, bool holds, k1core_status otherwise) {
  if (self->status == K1CORE_OK && !holds) {
    self->status = otherwise;
  }
}

static uint32_t get(turn *self, uint32_t offset) {
  uint32_t value = 0;
  if (self->status == K1CORE_OK) {
    const bool is_read = self->transport->read(self->transport->context, offset, &value);
    require(self, is_read, K1CORE_ERROR_BUS);
  }
  return value;
}

static void put(turn *self, uint32_t offset, uint32_t value) {
  if (self->status == K1CORE_OK) {
    const bool is_written = self->transport->write(self->transport->context, offset, value);
    require(self, is_written, K1CORE_ERROR_BUS);
  }
}

static void get_bytes(turn *self, void *bytes, uint32_t offset, size_t length) {
  for (uint32_t at = 0; at < length; at += WORD_BYTES) {
    const uint32_t word = get(self, offset + at);
    for (uint32_t i = 0; i < WORD_BYTES; i++) {
      ((uint8_t *)bytes)[at + i] = (uint8_t)(word >> 8u * i);
    }
  }
}

static void put_bytes(turn *self, uint32_t offset, const void *bytes, size_t length) {
  volatile uint32_t word = 0; /* So that the last word of a secret is overwritten. */
  for (uint32_t at = 0; at < length; at += WORD_BYTES) {
    for (uint32_t i = 0; i < WORD_BYTES; i++) {
      word = word | (uint32_t)((const uint8_t *)bytes)[at + i] << 8u * i;
    }
    put(self, offset + at, word);
    word = 0;
  }
}

k1core_status k1isolated_get_state(const k1core_transport *transport, k1isolated_state *state) {
  turn self = begin(transport);
  require(&self, get(&self, K1ISOLATED_REG_IDENTITY) == K1ISOLATED_IDENTITY, K1CORE_ERROR_IDENTITY);
  const uint32_t major = get(&self, K1ISOLATED_REG_VERSION) >> MAJOR_SHIFT;
  require(&self, major == K1ISOLATED_VERSION_WORD >> MAJOR_SHIFT, K1CORE_ERROR_VERSION);
  const uint32_t word = get(&self, K1ISOLATED_REG_STATE);
  const bool has_trapped = (word & K1ISOLATED_STATE_TRAP_MASK) != 0;
  state->phase = has_trapped ? K1ISOLATED_FAILED : (uint8_t)word;
  state->failure =
      has_trapped ? K1CORE_ERROR_FAULT : (uint8_t)(word >> K1ISOLATED_STATE_STATUS_SHIFT);
  state->locked = get(&self, K1ISOLATED_REG_LOCK) != 0;
  state->waiting = get(&self, K1ISOLATED_REG_WAITING);
  return end(&self);
}

k1core_status k1isolated_provision(const k1core_transport *transport,
                                   const k1isolated_provisions *provisions) {
  turn self = begin(transport);
  require(&self, !get(&self, K1ISOLATED_REG_LOCK), K1CORE_ERROR_NOT_PERMITTED);
  put_bytes(&self, K1ISOLATED_REG_PROVISION, provisions, sizeof *provisions);
  put(&self, K1ISOLATED_REG_LOCK, K1ISOLATED_CODE_LOCK);
  require(&self, get(&self, K1ISOLATED_REG_LOCK) != 0, K1CORE_ERROR_PROTOCOL);
  return end(&self);
}

k1core_status k1isolated_peek(const k1core_transport *transport, k1isolated_message *message,
                              uint32_t *number) {
  turn self = begin(transport);
  const uint32_t entries_at = K1ISOLATED_REG_MESSAGE + (uint32_t)sizeof message->head;
  require(&self, get(&self, K1ISOLATED_REG_WAITING) != 0, K1CORE_BUSY);
  *number = get(&self, K1ISOLATED_REG_OLDEST);
  get_bytes(&self, &message->head, K1ISOLATED_REG_MESSAGE, sizeof message->head);
  require(&self, message->head.seal.count <= K1ISOLATED_ENTRIES, K1CORE_ERROR_PROTOCOL);
  if (self.status == K1CORE_OK) {
    const size_t length = (size_t)message->head.seal.count * sizeof *message->entries;
    get_bytes(&self, message->entries, entries_at, length);
  }
  return end(&self);
}

k1core_status k1isolated_acknowledge(const k1core_transport *transport, uint32_t number) {
  turn self = begin(transport);
  put(&self, K1ISOLATED_REG_ACKNOWLEDGE, number);
  return end(&self);
}
