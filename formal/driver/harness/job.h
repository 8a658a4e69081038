/* The proof is cut at a wait, a number and a job, so that a call's dozens of jobs are not one
 * formula. Callers are proved with a stand-in, which checks what the function needs and then does
 * anything that it may. The real function is proved to need no more, and to do no more. */
#ifndef JOB_H
#define JOB_H

#include "k1core_job.c" /* For its static functions. */
#include "world.h"

#define MAX_OPERANDS K1CORE_OPERAND_COUNT
#define MAX_RESULTS 2
/* The largest object that CBMC's pointers can address. */
#define LARGEST_BUFFER (SIZE_MAX >> (OBJECT_BITS + 1))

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

k1core_status stand_in_await_clearing(const k1core_device *device) {
  check_turn(device->transport);
  return any_status();
}

void prove_await_clearing(void) {
  begin_bare();
  const k1core_status status = await_clearing(&bare);
  end_bare();
  COVER(status == K1CORE_OK, "it succeeds");
  COVER(status == K1CORE_ERROR_TIMEOUT, "it times out");
}

static bool is_number_register(uint32_t offset) {
  return offset % 4 == 0 && offset <= WINDOW_BYTES - K1CORE_NUMBER_BYTES;
}

static uint32_t any_number_register(void) {
  const uint32_t offset = any_word();
  __CPROVER_assume(is_number_register(offset));
  return offset;
}

static void check_operand(const uint8_t *number) {
  CHECK(__CPROVER_r_ok(number, K1CORE_NUMBER_BYTES), "an operand can be read");
}

k1core_status stand_in_write_number(const k1core_device *device, uint32_t offset,
                                    const uint8_t *number) {
  check_turn(device->transport);
  CHECK(is_number_register(offset), "a number's register is inside the window");
  check_operand(number);
  return any_status();
}

void prove_write_number(void) {
  begin_bare();
  const uint8_t *number = any_buffer(K1CORE_NUMBER_BYTES, 1);
  const size_t watched = any_size() % K1CORE_NUMBER_BYTES;
  const uint8_t byte = number[watched];
  const k1core_status status = write_number(&bare, any_number_register(), number);
  CHECK(number[watched] == byte, "an operand is not written");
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

static size_t operand_count(const k1core_command *command) {
  uint8_t count = 0;
  for (uint32_t i = 0; i < MAX_OPERANDS; i++) {
    count += (uint32_t)command->operands >> i & 1u;
  }
  return count;
}

/* The start of a job changes nothing. */
k1core_status stand_in_k1core_start_job(const k1core_device *device, const k1core_job *job) {
  const size_t operands = operand_count(job->description);
  check_turn(device->transport);
  for (size_t i = 0; i < MAX_OPERANDS && i < operands; i++) {
    check_operand(job->operands[i]);
  }
  return any_status();
}

/* Besides its results, the end of a job may change these two fields and nothing else. */
k1core_status stand_in_k1core_finish_job(k1core_device *device, k1core_job *job) {
  const size_t results = job->description->result_count;
  check_turn(device->transport);
  CHECK(results <= MAX_RESULTS, "a job's count of results is in range");
  if (results > 0) {
    check_output(job->results, results * K1CORE_NUMBER_BYTES, device);
    CHECK(!__CPROVER_same_object(job->results, job) &&
              !__CPROVER_same_object(job->results, job->description),
          "the results do not overlap the job");
  }
  for (size_t i = 0; i < MAX_RESULTS && i < results; i++) {
    __CPROVER_havoc_slice(job->results + i * K1CORE_NUMBER_BYTES, K1CORE_NUMBER_BYTES);
  }
  device->last_cycles = any_word();
  job->recovery_id = (uint8_t)any_word();
  return any_status();
}

static const uint8_t *const *exact_copy(const uint8_t *const *all, size_t count) {
  const uint8_t **operands = __CPROVER_allocate(count * sizeof(const uint8_t *), false);
  for (size_t i = 0; i < count; i++) {
    operands[i] = all[i];
  }
  return operands;
}

/* This proof and the next take every job that the stand-in allows, each in the least memory that it
 * allows. Its description is any, so they hold for commands yet to be declared. */
void prove_k1core_start_job(void) {
  k1core_job job;
  k1core_command command;
  const uint8_t *all[MAX_OPERANDS];
  uint8_t *own[MAX_OPERANDS];
  begin_bare();
  job.description = &command;
  const size_t operands = operand_count(&command);
  for (size_t i = 0; i < MAX_OPERANDS; i++) {
    own[i] = __CPROVER_allocate(K1CORE_NUMBER_BYTES, false);
    all[i] = common_or(own[i], K1CORE_NUMBER_BYTES, 1);
  }
  /* A case for each count, since an object of unknown size is slow. A count of zero leaves its
   * pointer wild. */
  for (size_t count = 1; count <= MAX_OPERANDS; count++) {
    if (operands == count) {
      job.operands = exact_copy(all, count);
    }
  }
  const k1core_job before = job;
  const k1core_command command_before = command;
  const size_t watched = any_size();
  __CPROVER_assume(watched < MAX_OPERANDS);
  const uint8_t *byte = own[watched] + any_size() % K1CORE_NUMBER_BYTES;
  const uint8_t byte_before = *byte;

  const k1core_status status = k1core_start_job(&bare, &job);

  CHECK(__CPROVER_equal(job, before) && __CPROVER_equal(command, command_before),
        "the job changes only as in the stand-in");
  CHECK(watched >= operands || (job.operands[watched] == all[watched] && *byte == byte_before),
        "an operand is not written");
  end_bare();
  COVER(status == K1CORE_OK && operands == MAX_OPERANDS, "the largest job starts");
  COVER(status == K1CORE_ERROR_TIMEOUT, "it times out");
}

void prove_k1core_finish_job(void) {
  k1core_job job;
  k1core_command command;
  begin_bare();
  __CPROVER_assume(command.result_count <= MAX_RESULTS);
  job.description = &command;
  for (size_t count = 1; count <= MAX_RESULTS; count++) {
    if (command.result_count == count) {
      job.results = any_buffer(count * K1CORE_NUMBER_BYTES, 1);
    }
  }
  k1core_job before = job;
  const k1core_command command_before = command;

  const k1core_status status = k1core_finish_job(&bare, &job);

  bare_before.last_cycles = bare.last_cycles;
  before.recovery_id = job.recovery_id;
  CHECK(__CPROVER_equal(job, before) && __CPROVER_equal(command, command_before),
        "the job changes only as in the stand-in");
  end_bare();
  COVER(status == K1CORE_OK && command.result_count == MAX_RESULTS, "the largest job succeeds");
  COVER(status == K1CORE_ERROR_TIMEOUT, "it times out");
}

static size_t watched_byte;

void prove_k1core_wipe(void) {
  const size_t length = any_size();
  __CPROVER_assume(length <= LARGEST_BUFFER);
  uint8_t *memory = length == 0 && any_bool() ? NULL : __CPROVER_allocate(length, false);
  watched_byte = any_size();
  k1core_wipe(memory, length);
  CHECK(watched_byte >= length || memory[watched_byte] == 0, "a wipe leaves zeros");
  COVER(length == LARGEST_BUFFER, "it wipes the largest buffer");
}

#endif
