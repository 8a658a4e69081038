/* The proof is cut at a wait, a number and a job, so that a call's dozens of jobs are not one
 * formula. Callers are proved with a stand-in, which checks what the function needs and then does
 * anything that it may. The real function is proved to need no more, and to do no more. */
#ifndef JOB_H
#define JOB_H

#include "k1core_job.c" /* For its static functions. */
#include "world.h"

#define MAX_OPERANDS 5
#define MAX_RESULTS 2

/* What these functions get: a device of which only the transport is known. */
static k1core_device bare, bare_before;

static void begin_bare(void) {
  k1core_device any;
  begin_turn();
  any.transport = &transport;
  bare = bare_before = any;
}

static void end_bare(void) {
  CHECK(__CPROVER_equal(bare, bare_before), "the device changes only as in the stand-in");
  end_turn();
}

static void check_output(const void *output, size_t size, const k1core_device *device) {
  CHECK(__CPROVER_w_ok(output, size), "an output can be written");
  CHECK(!__CPROVER_same_object(output, device) && !__CPROVER_same_object(output, &transport),
        "an output overlaps neither device nor transport");
}

static k1core_status any_status(void) { return any_word(); }

k1core_status stand_in_await(const k1core_device *device, uint32_t *state, uint32_t required) {
  check_turn(device->transport);
  check_output(state, sizeof *state, device);
  *state = any_word();
  return any_status();
}

void prove_await(void) {
  uint32_t state;
  begin_bare();
  const k1core_status status = await(&bare, &state, any_word());
  end_bare();
  COVER(status == K1CORE_OK, "it succeeds");
  COVER(status == K1CORE_ERROR_TIMEOUT && transport.poll_limit == UINT32_MAX,
        "the longest wait times out");
  COVER(status == K1CORE_ERROR_BUS, "an access fails");
}

static bool is_number_register(uint32_t offset) {
  return offset % 4 == 0 && offset <= WINDOW_BYTES - K1CORE_NUMBER_BYTES;
}

static uint32_t any_number_register(void) {
  const uint32_t offset = any_word();
  __CPROVER_assume(is_number_register(offset));
  return offset;
}

static void check_operand(const k1core_operand *operand) {
  CHECK(is_number_register(operand->offset), "a number's register is inside the window");
  CHECK(__CPROVER_r_ok(operand->number, K1CORE_NUMBER_BYTES), "an operand can be read");
}

k1core_status stand_in_write_number(const k1core_device *device, const k1core_operand *operand) {
  check_turn(device->transport);
  check_operand(operand);
  return any_status();
}

void prove_write_number(void) {
  begin_bare();
  const k1core_operand operand = {any_number_register(), any_buffer(K1CORE_NUMBER_BYTES, 1)};
  const k1core_operand before = operand;
  const size_t watched = any_size() % K1CORE_NUMBER_BYTES;
  const uint8_t byte = operand.number[watched];
  const k1core_status status = write_number(&bare, &operand);
  CHECK(__CPROVER_equal(operand, before) && operand.number[watched] == byte,
        "an operand is not written");
  end_bare();
  COVER(status == K1CORE_OK, "it succeeds");
}

k1core_status stand_in_read_number(const k1core_device *device, uint8_t *number, uint32_t offset) {
  check_turn(device->transport);
  CHECK(is_number_register(offset), "a number's register is inside the window");
  check_output(number, K1CORE_NUMBER_BYTES, device);
  __CPROVER_havoc_slice(number, K1CORE_NUMBER_BYTES);
  return any_status();
}

void prove_read_number(void) {
  begin_bare();
  const k1core_status status =
      read_number(&bare, any_buffer(K1CORE_NUMBER_BYTES, 1), any_number_register());
  end_bare();
  COVER(status == K1CORE_OK, "it succeeds");
}

static bool counts_are_in_range(const k1core_job *job) {
  return job->operand_count <= MAX_OPERANDS && job->result_count <= MAX_RESULTS;
}

/* Besides its results, a job may change these two fields and nothing else. */
k1core_status stand_in_k1core_run_job(k1core_device *device, k1core_job *job) {
  check_turn(device->transport);
  CHECK(counts_are_in_range(job), "a job's counts are in range");
  for (size_t i = 0; i < MAX_OPERANDS && i < job->operand_count; i++) {
    check_operand(&job->operands[i]);
  }
  if (job->result_count > 0) {
    check_output(job->results, job->result_count * K1CORE_NUMBER_BYTES, device);
    CHECK(!__CPROVER_same_object(job->results, job) &&
              !__CPROVER_same_object(job->results, job->operands),
          "the results do not overlap the job");
  }
  for (size_t i = 0; i < MAX_RESULTS && i < job->result_count; i++) {
    __CPROVER_havoc_slice(job->results + i * K1CORE_NUMBER_BYTES, K1CORE_NUMBER_BYTES);
  }
  device->last_cycles = any_word();
  job->recovery_id = (uint8_t)any_word();
  return any_status();
}

static const k1core_operand *exact_copy(const k1core_operand *all, size_t count) {
  k1core_operand *operands = __CPROVER_allocate(count * sizeof(k1core_operand), false);
  for (size_t i = 0; i < count; i++) {
    operands[i] = all[i];
  }
  return operands;
}

/* Every job that the stand-in allows, each in the least memory that it allows. */
void prove_k1core_run_job(void) {
  k1core_job job;
  k1core_operand all[MAX_OPERANDS];
  uint8_t *own[MAX_OPERANDS];
  begin_bare();
  __CPROVER_assume(counts_are_in_range(&job));
  for (size_t i = 0; i < MAX_OPERANDS; i++) {
    own[i] = __CPROVER_allocate(K1CORE_NUMBER_BYTES, false);
    all[i].number = common_or(own[i], K1CORE_NUMBER_BYTES, 1);
    all[i].offset = any_number_register();
  }
  /* A case for each count, since an object of unknown size is slow. A count of zero leaves its
   * pointer wild. */
  for (size_t count = 1; count <= MAX_OPERANDS; count++) {
    if (job.operand_count == count) {
      job.operands = exact_copy(all, count);
    }
  }
  for (size_t count = 1; count <= MAX_RESULTS; count++) {
    if (job.result_count == count) {
      job.results = any_buffer(count * K1CORE_NUMBER_BYTES, 1);
    }
  }
  k1core_job before = job;
  const size_t watched = any_size();
  __CPROVER_assume(watched < MAX_OPERANDS);
  const uint8_t *byte = own[watched] + any_size() % K1CORE_NUMBER_BYTES;
  const uint8_t byte_before = *byte;

  const k1core_status status = k1core_run_job(&bare, &job);

  bare_before.last_cycles = bare.last_cycles;
  before.recovery_id = job.recovery_id;
  CHECK(__CPROVER_equal(job, before), "the job changes only as in the stand-in");
  CHECK(watched >= job.operand_count ||
            (__CPROVER_equal(job.operands[watched], all[watched]) && *byte == byte_before),
        "an operand is not written");
  end_bare();
  COVER(status == K1CORE_OK && job.operand_count == MAX_OPERANDS && job.result_count == MAX_RESULTS,
        "the largest job succeeds");
  COVER(status == K1CORE_ERROR_TIMEOUT, "it times out");
}

#endif
