/* A log's lines, as `k1core log verify` reads them. Freestanding C99. No pointer may be null. */
#ifndef K1CORE_LOG_TEXT_H
#define K1CORE_LOG_TEXT_H

#include "k1core.h"
#include "k1core_log.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Takes the text a byte at a time. Each line ends in '\n'. */
typedef struct k1core_writer {
  void *context;
  void (*put)(void *context, char character);
} k1core_writer;

/* `before`, then `number` in decimal: a frame's name, in a stream. */
void k1core_log_write_number(const k1core_writer *writer, const char *before, uint64_t number);

/* The first line. */
void k1core_log_write_header(const k1core_writer *writer, const k1core_log *log,
                             const uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES]);

/* After k1core_log_add has accepted `frame`. */
void k1core_log_write_frame(const k1core_writer *writer, const k1core_frame *frame);

/* `signature` is k1core_sign's, of the seal's digest. */
void k1core_log_write_seal(const k1core_writer *writer, const k1core_seal *seal,
                           const uint8_t signature[K1CORE_SIGNATURE_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
