/* The wide driver's proof is cut as in job.h: at each loop over a caller's bytes, a word and a job. */
#ifndef WIDE_JOB_H
#define WIDE_JOB_H

#include "job.h"
#include "k1wide_job.c"   /* For its static functions, */
#include "k1wide_nonce.c" /* and for these. */

#define MAX_MILLIONS 34u
/* The most bytes of which a caller needs to know that a wipe leaves zeros. */
#define KNOWN_ZEROS 32u

static size_t any_length(void) {
  const size_t length = any_size();
  __CPROVER_assume(length <= LARGEST_BUFFER);
  return length;
}

static uint32_t any_up_to(uint32_t most) {
  const uint32_t value = any_word();
  __CPROVER_assume(value <= most);
  return value;
}

/* Of just that length, whatever it is. With none, its bytes may be null. */
static k1wide_number any_readable_number(void) {
  const size_t length = any_length();
  const k1wide_number number = {
      length == 0 && any_bool() ? NULL : __CPROVER_allocate(length, false), length};
  return number;
}

static void check_number(const k1wide_number *number) {
  CHECK(number->length <= LARGEST_BUFFER &&
            (number->length == 0 || __CPROVER_r_ok(number->bytes, number->length)),
        "a number can be read");
}

/* A long wipe is of an output, whose whole object may then change. */
void stand_in_k1core_wipe(void *memory, size_t length) {
  CHECK(length <= LARGEST_BUFFER && (length == 0 || __CPROVER_w_ok(memory, length)),
        "what is wiped can be written");
  if (length > KNOWN_ZEROS) {
    __CPROVER_havoc_object(memory);
    return;
  }
  for (size_t i = 0; i < length; i++) {
    ((uint8_t *)memory)[i] = 0;
  }
}

uint8_t stand_in_k1wide_byte(const k1wide_number *number, size_t index) {
  uint8_t byte;
  check_number(number);
  return byte;
}

void prove_k1wide_byte(void) {
  const k1wide_number number = any_readable_number();
  COVER(k1wide_byte(&number, any_size()) != 0, "it reads a byte");
}

static bool may_have_bits(const k1wide_number *number, uint32_t bits) {
  return number->length > K1WIDE_MAX_BUFFER_BYTES ? bits == 8 * K1WIDE_MAX_BUFFER_BYTES + 1
                                                  : bits <= 8 * number->length;
}

uint32_t stand_in_k1wide_bits_var(const k1wide_number *number) {
  const uint32_t bits = any_word();
  check_number(number);
  __CPROVER_assume(may_have_bits(number, bits));
  return bits;
}

void prove_k1wide_bits_var(void) {
  const k1wide_number number = any_readable_number();
  const uint32_t bits = k1wide_bits_var(&number);
  CHECK(may_have_bits(&number, bits), "the bits are as in the stand-in");
  COVER(bits == 8 * K1WIDE_MAX_BUFFER_BYTES, "it counts the most bits");
}

bool stand_in_k1wide_fits(const k1wide_number *number, uint32_t bytes) {
  check_number(number);
  return any_bool();
}

void prove_k1wide_fits(void) {
  const k1wide_number number = any_readable_number();
  COVER(k1wide_fits(&number, any_word()) && number.length == K1WIDE_MAX_BUFFER_BYTES,
        "the longest number fits");
}

bool stand_in_k1wide_subtract(uint8_t *difference, const k1wide_number *left,
                              const k1wide_number *right, uint32_t bytes) {
  check_number(left);
  check_number(right);
  CHECK(bytes <= K1WIDE_MAX_MODULUS_BYTES, "a subtraction's length is in range");
  if (difference) {
    CHECK(__CPROVER_w_ok(difference, bytes), "a difference can be written");
    __CPROVER_havoc_object(difference);
  }
  return any_bool();
}

void prove_k1wide_subtract(void) {
  const k1wide_number left = any_readable_number(), right = any_readable_number();
  const uint32_t bytes = any_up_to(K1WIDE_MAX_MODULUS_BYTES);
  (void)k1wide_subtract(null_or(__CPROVER_allocate(bytes, false)), &left, &right, bytes);
  COVER(bytes == K1WIDE_MAX_MODULUS_BYTES, "it subtracts the longest numbers");
}

uint32_t stand_in_count_candidates(const k1wide_number *order, uint32_t bits) {
  check_number(order);
  return any_up_to(SAFETY_BITS);
}

void prove_count_candidates(void) {
  const k1wide_number order = any_readable_number();
  CHECK(count_candidates(&order, any_word()) <= SAFETY_BITS, "the count is as in the stand-in");
  COVER(order.length == K1WIDE_MAX_CURVE_BYTES, "it returns");
}

static bool is_place(uint32_t address, uint32_t bytes) {
  return address <= UINT16_MAX && bytes <= K1WIDE_MAX_MODULUS_BYTES;
}

static bool is_word_of(uint32_t word, uint32_t bytes) {
  return word < K1WIDE_LAYOUT_MAX_WORDS && word * K1WIDE_LAYOUT_WORD_BYTES < bytes;
}

static k1wide_operand any_operand(void) {
  const k1wide_operand operand = {any_readable_number(), any_word(), any_word()};
  __CPROVER_assume(is_place(operand.address, operand.bytes));
  return operand;
}

static k1wide_result any_result(void) {
  const uint32_t address = any_word(), bytes = any_word();
  __CPROVER_assume(is_place(address, bytes));
  const k1wide_result result = {__CPROVER_allocate(bytes, false), address, bytes};
  return result;
}

static void check_wide_operand(const k1wide_operand *operand) {
  CHECK(is_place(operand->address, operand->bytes), "an operand's length is in range");
  check_number(&operand->number);
}

static void check_result(const k1wide_result *result, const k1core_device *device) {
  CHECK(is_place(result->address, result->bytes), "a result's length is in range");
  check_output(result->number, result->bytes, device);
  CHECK(!__CPROVER_same_object(result->number, result), "a result does not overlap its job");
}

k1core_status stand_in_put_word(const k1core_device *device, const k1wide_operand *operand,
                                uint32_t word) {
  check_turn(device->transport);
  check_wide_operand(operand);
  CHECK(is_word_of(word, operand->bytes), "a word is one of the number's");
  return any_status();
}

void prove_put_word(void) {
  begin_bare();
  const k1wide_operand operand = any_operand();
  const uint32_t word = any_word();
  __CPROVER_assume(is_word_of(word, operand.bytes));
  const k1core_status status = put_word(&bare, &operand, word);
  end_bare();
  COVER(status == K1CORE_OK && word == K1WIDE_LAYOUT_MAX_WORDS - 1, "it puts the last word");
}

k1core_status stand_in_get_word(const k1core_device *device, const k1wide_result *result,
                                uint32_t word) {
  check_turn(device->transport);
  check_result(result, device);
  CHECK(is_word_of(word, result->bytes), "a word is one of the number's");
  __CPROVER_havoc_object(result->number);
  return any_status();
}

void prove_get_word(void) {
  begin_bare();
  const k1wide_result result = any_result();
  const uint32_t word = any_word();
  __CPROVER_assume(is_word_of(word, result.bytes));
  const k1core_status status = get_word(&bare, &result, word);
  end_bare();
  COVER(status == K1CORE_OK && word == K1WIDE_LAYOUT_MAX_WORDS - 1, "it gets the last word");
}

static bool has_counts_in_range(const k1wide_job *job) {
  return job->operand_count <= K1WIDE_MAX_OPERANDS && job->result_count <= K1WIDE_MAX_RESULTS &&
         job->millions <= MAX_MILLIONS;
}

static void check_job(const k1wide_job *job) {
  CHECK(has_counts_in_range(job), "a job's counts are in range");
  for (size_t i = 0; i < K1WIDE_MAX_OPERANDS && i < job->operand_count; i++) {
    check_wide_operand(&job->operands[i]);
  }
}

/* Besides the objects of its results, a job may change last_cycles and nothing else. */
k1core_status stand_in_k1wide_run_job(k1core_device *device, const k1wide_job *job) {
  check_turn(device->transport);
  check_job(job);
  for (size_t i = 0; i < K1WIDE_MAX_RESULTS && i < job->result_count; i++) {
    check_result(&job->results[i], device);
    __CPROVER_havoc_object(job->results[i].number);
  }
  device->last_cycles = any_word();
  return any_status();
}

/* Every job that the stand-in allows. What lies past its counts is wild. */
void prove_k1wide_run_job(void) {
  k1wide_job job;
  begin_bare();
  __CPROVER_assume(has_counts_in_range(&job));
  for (size_t i = 0; i < K1WIDE_MAX_OPERANDS; i++) {
    if (i < job.operand_count) {
      job.operands[i] = any_operand();
    }
    if (i < K1WIDE_MAX_RESULTS && i < job.result_count) {
      job.results[i] = any_result();
    }
  }
  const k1core_status status = k1wide_run_job(&bare, &job);
  bare_before.last_cycles = bare.last_cycles;
  end_bare();
  COVER(status == K1CORE_OK && job.operand_count == K1WIDE_MAX_OPERANDS &&
            job.result_count == K1WIDE_MAX_RESULTS,
        "the largest job succeeds");
  COVER(status == K1CORE_ERROR_TIMEOUT && job.millions == MAX_MILLIONS, "the longest times out");
}

#endif
