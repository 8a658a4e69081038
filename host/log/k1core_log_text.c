#include "k1core_log_text.h"

#define DECIMAL_DIGITS 20u /* Of 2^64 - 1. */

static void put_text(const k1core_writer *writer, const char *text) {
  for (; *text; text++) {
    writer->put(writer->context, *text);
  }
}

static void put_hex_byte(const k1core_writer *writer, uint8_t byte) {
  static const char digits[] = "0123456789abcdef";
  writer->put(writer->context, digits[byte >> 4]);
  writer->put(writer->context, digits[byte & 0xfu]);
}

static void put_hex(const k1core_writer *writer, const char *before, const uint8_t *bytes,
                    size_t length) {
  put_text(writer, before);
  put_text(writer, "\"");
  for (size_t i = 0; i < length; i++) {
    put_hex_byte(writer, bytes[i]);
  }
  put_text(writer, "\"");
}

/* By doubling, since a Cortex-A9 has no division and the program may have no library for it. */
void k1core_log_write_number(const k1core_writer *writer, const char *before, uint64_t number) {
  uint8_t digits[DECIMAL_DIGITS]; /* The lowest first. */
  size_t length = 1;
  digits[0] = 0;
  for (unsigned bit = 0; bit < 64; bit++, number <<= 1) {
    unsigned carry = (unsigned)(number >> 63);
    for (size_t i = 0; i < length; i++) {
      const unsigned doubled = 2u * digits[i] + carry;
      carry = doubled >= 10u;
      digits[i] = (uint8_t)(doubled - 10u * carry);
    }
    if (carry) {
      digits[length++] = 1;
    }
  }
  put_text(writer, before);
  while (length--) {
    writer->put(writer->context, (char)('0' + digits[length]));
  }
}

/* RFC 8259, section 7. */
static void put_string(const k1core_writer *writer, const char *before, const char *text,
                       size_t length) {
  put_text(writer, before);
  put_text(writer, "\"");
  for (size_t i = 0; i < length; i++) {
    if ((uint8_t)text[i] < ' ' || text[i] == '"' || text[i] == '\\') {
      put_text(writer, "\\u00");
      put_hex_byte(writer, (uint8_t)text[i]);
    } else {
      writer->put(writer->context, text[i]);
    }
  }
  put_text(writer, "\"");
}

void k1core_log_write_header(const k1core_writer *writer, const k1core_log *log,
                             const uint8_t public_key[K1CORE_PUBLIC_KEY_BYTES]) {
  static const char framings[][9] = {"files", "fixed", "mjpeg", "lines", "prefixed", "packets"};
  k1core_log_write_number(writer, "{\"k1core_log\":", log->format);
  put_hex(writer, ",\"id\":", log->id, sizeof log->id);
  if (log->format != 1) {
    put_text(writer, ",\"framing\":\"");
    put_text(writer, framings[log->framing]);
    put_text(writer, "\"");
  }
  k1core_log_write_number(writer, ",\"frame_size\":", log->frame_size);
  if (log->rotating) {
    k1core_log_write_number(writer, ",\"segment\":", log->segment);
    k1core_log_write_number(writer, ",\"first\":", log->segment_first);
  }
  put_hex(writer, ",\"public_key\":", public_key, K1CORE_PUBLIC_KEY_BYTES);
  put_text(writer, "}\n");
}

void k1core_log_write_frame(const k1core_writer *writer, const k1core_frame *frame) {
  const bool is_early = frame->time_us < 0;
  k1core_log_write_number(writer, "{\"frame\":", frame->number);
  put_string(writer, ",\"name\":", frame->name, frame->name_length);
  put_text(writer, ",\"time_us\":");
  k1core_log_write_number(writer, is_early ? "-" : "",
                          (uint64_t)(is_early ? -frame->time_us : frame->time_us));
  if (frame->size) {
    k1core_log_write_number(writer, ",\"size\":", frame->size);
  }
  put_hex(writer, ",\"sha256\":", frame->sha256, sizeof frame->sha256);
  put_text(writer, "}\n");
}

void k1core_log_write_seal(const k1core_writer *writer, const k1core_seal *seal,
                           const uint8_t signature[K1CORE_SIGNATURE_BYTES]) {
  if (seal->count) {
    k1core_log_write_number(writer, "{\"batch\":", seal->number);
    k1core_log_write_number(writer, ",\"first\":", seal->first);
    k1core_log_write_number(writer, ",\"count\":", seal->count);
    put_hex(writer, ",\"root\":", seal->root, sizeof seal->root);
  } else {
    k1core_log_write_number(writer, "{\"close\":", seal->number);
    k1core_log_write_number(writer, ",\"frames\":", seal->first);
  }
  put_hex(writer, ",\"previous\":", seal->previous, sizeof seal->previous);
  put_hex(writer, ",\"signature\":", signature, K1CORE_SIGNATURE_BYTES);
  put_text(writer, "}\n");
}
