/* Signs one digest on a LiteX system, and prints the public key and the signature. */
#include <generated/csr.h>
#include <generated/mem.h>

#include "k1core.h"

#define POLL_LIMIT 100000u

static volatile uint32_t *word_at(uint32_t offset) {
  return (volatile uint32_t *)(K1CORE_BASE + offset);
}

static bool read_word(void *context, uint32_t offset, uint32_t *value) {
  (void)context;
  *value = *word_at(offset);
  return true;
}

static bool write_word(void *context, uint32_t offset, uint32_t value) {
  (void)context;
  *word_at(offset) = value;
  return true;
}

/* A real program would sleep until the interrupt. This one only counts how often it is pending. */
static bool await_interrupt(void *interrupts) {
  for (uint32_t tries = 0; tries < 1000u && !k1core_ev_pending_read(); tries++) {
  }
  *(uint32_t *)interrupts += k1core_ev_pending_read();
  return true;
}

static void print(const char *text) {
  for (; *text; text++) {
    while (uart_txfull_read()) {
    }
    uart_rxtx_write((uint8_t)*text);
  }
}

static void print_hex(const char *label, const uint8_t *bytes, size_t length) {
  static const char digits[] = "0123456789abcdef";
  print(label);
  for (size_t i = 0; i < length; i++) {
    const char pair[] = {digits[bytes[i] >> 4], digits[bytes[i] & 15u], '\0'};
    print(pair);
  }
  print("\n");
}

static k1core_status sign(const k1core_transport *transport) {
  /* The key is published here, so it is for this example alone. */
  static const uint8_t secret[K1CORE_NUMBER_BYTES] = {[K1CORE_NUMBER_BYTES - 1] = 42};
  static const uint8_t digest[K1CORE_NUMBER_BYTES] = {1, 2, 3, 4, 5, 6, 7, 8};
  uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES], signature[K1CORE_SIGNATURE_BYTES];
  k1core_device device;
  k1core_key key;
  k1core_status status = k1core_init_curve(&device, transport, NULL, CURVE);
  if (status == K1CORE_OK) {
    status = k1core_load_key(&device, &key, secret, K1CORE_MAY_SIGN); /* After a self test. */
  }
  if (status != K1CORE_OK) {
    return status;
  }
  status = k1core_public_key(&device, public_key, &key);
  if (status == K1CORE_OK) {
    status = k1core_sign(&device, signature, NULL, &key, digest, sizeof digest, NULL);
  }
  if (status == K1CORE_OK) {
    print_hex("public key: ", public_key, sizeof public_key);
    print_hex("digest: ", digest, sizeof digest);
    print_hex("signature: ", signature, sizeof signature);
  }
  const k1core_status erased = k1core_erase_key(&device, &key);
  return status == K1CORE_OK ? erased : status;
}

__attribute__((used)) static void run(void) {
  uint32_t interrupts = 0;
  k1core_transport transport;
  k1core_wipe(&transport, sizeof transport);
  transport.context = &interrupts;
  transport.read = read_word;
  transport.write = write_word;
  transport.wait = await_interrupt;
  transport.poll_limit = POLL_LIMIT;
  transport.uses_interrupt = true;
  const k1core_status status = sign(&transport);
  print(interrupts ? "interrupt: seen\nstatus: " : "interrupt: never seen\nstatus: ");
  print(k1core_status_text(status));
  print("\n");
  while (!uart_txempty_read()) {
  }
  sim_finish_finish_write(1);
  for (;;) {
  }
}

__attribute__((naked)) void _start(void) { __asm__("la sp, stack_top; j run"); }
