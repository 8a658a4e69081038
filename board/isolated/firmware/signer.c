#include "signer.h"

#include "hardware.h"
#include "k1core_bytes.h"
#include "k1core_log_text.h"

#define NAME_BYTES 96u /* A gap's name has 23 letters and three numbers of at most 20 digits. */
#define ENTRIES_AT (sizeof(k1isolated_head) / sizeof *MESSAGE)
#define ENTRY_WORDS (sizeof(k1isolated_entry) / sizeof *MESSAGE)

typedef struct {
  k1core_device *device;
  const k1core_key *key;
  k1isolated_provisions *provisions;
  k1core_log log;
  k1isolated_head head;
  k1isolated_gap gap;                     /* What the log does not tell yet. */
  uint64_t dropped_frames, dropped_bytes; /* As the queue last counted them. */
  uint32_t batch_frames;                  /* Without the gaps. */
  uint32_t opened_at, last_entry_at;
  bool is_closed;
} signer;

typedef struct {
  char text[NAME_BYTES];
  size_t length;
} name;

/* The seed is replaced at each draw, so what it holds later does not reveal earlier bytes. */
static void draw(signer *self, uint8_t bytes[K1CORE_HASH_BYTES]) {
  static const uint8_t for_output = 0, for_seed = 1;
  uint8_t *seed = self->provisions->seed, next[K1CORE_HASH_BYTES];
  hardware_sha256(bytes, &for_output, 1, seed, sizeof next);
  hardware_sha256(next, &for_seed, 1, seed, sizeof next);
  k1core_put_bytes(seed, next, sizeof next);
  k1core_wipe(next, sizeof next);
}

static void post(signer *self) {
  self->head.segment = self->log.segment;
  self->head.segment_first = self->log.segment_first;
  write_words(MESSAGE, &self->head, sizeof self->head);
  CONTROL[POST] = 0;
}

/* The mailbox has room. With no entries, the seal is a closing record. */
static k1core_status seal(signer *self) {
  k1isolated_head *head = &self->head;
  uint8_t entropy[K1CORE_NUMBER_BYTES];
  k1core_log_seal(&self->log, &head->seal);
  draw(self, entropy);
  const k1core_status status = k1core_sign(self->device, head->signature, NULL, self->key,
                                           head->seal.digest, sizeof head->seal.digest, entropy);
  k1core_wipe(entropy, sizeof entropy);
  if (status == K1CORE_OK) {
    head->is_sealed = true;
    post(self);
  }
  self->batch_frames = 0;
  self->is_closed = head->seal.count == 0;
  return status;
}

/* While this waits, frames fill the queue, which counts those that it must drop. */
static void open_batch(signer *self) {
  k1core_log *log = &self->log;
  self->gap.full += !flag(HAS_ROOM);
  while (!flag(HAS_ROOM)) {
  }
  if (log->rotating && log->sealed_frames - log->segment_first >= self->provisions->segment_frames) {
    k1core_log_set_segment(log, log->segment + 1u, log->sealed_frames);
  }
  self->opened_at = CONTROL[MICROSECONDS];
}

static void put_letter(void *context, char letter) {
  name *made = context;
  made->text[made->length++] = letter;
}

static bool add(signer *self, k1core_frame *frame, const name *named, const void *entry) {
  frame->name = named->text;
  frame->name_length = named->length;
  write_words(MESSAGE + ENTRIES_AT + self->log.tree.leaves * ENTRY_WORDS, entry,
              sizeof(k1isolated_entry));
  return k1core_log_add(&self->log, frame);
}

/* A gap's content is its own name. */
static bool add_gap(signer *self, int64_t time_us) {
  name named;
  const k1core_writer writer = {&named, put_letter};
  k1core_frame frame;
  named.length = 0;
  k1core_log_write_number(&writer, "gap frames=", self->gap.frames);
  k1core_log_write_number(&writer, " bytes=", self->gap.bytes);
  k1core_log_write_number(&writer, " full=", self->gap.full);
  const uint8_t *content = (const uint8_t *)named.text;
  hardware_sha256(frame.sha256, content, named.length, content, 0);
  frame.size = named.length;
  frame.time_us = self->gap.time_us = time_us;
  const bool is_added = add(self, &frame, &named, &self->gap);
  self->gap.frames = self->gap.bytes = self->gap.full = 0;
  return is_added;
}

static bool add_frame(signer *self, const queued_frame *queued, int64_t time_us) {
  name named;
  const k1core_writer writer = {&named, put_letter};
  k1isolated_entry entry;
  k1core_frame frame;
  named.length = 0;
  k1core_log_write_number(&writer, "", self->log.sealed_frames + self->log.tree.leaves);
  frame.time_us = entry.time_us = time_us;
  frame.size = entry.size = queued->size;
  k1core_put_bytes(frame.sha256, queued->sha256, sizeof frame.sha256);
  k1core_put_bytes(entry.sha256, queued->sha256, sizeof entry.sha256);
  self->batch_frames++;
  return add(self, &frame, &named, &entry);
}

/* The open batch, if there is one, has room for a gap and a frame. */
static bool take_entry(signer *self) {
  queued_frame queued;
  if (!self->log.tree.leaves) {
    open_batch(self);
  }
  read_words(&queued, QUEUE, sizeof queued);
  CONTROL[POP] = 0;
  self->last_entry_at = CONTROL[MICROSECONDS];
  self->gap.frames += queued.dropped_frames - self->dropped_frames;
  self->gap.bytes += queued.dropped_bytes - self->dropped_bytes;
  self->dropped_frames = queued.dropped_frames;
  self->dropped_bytes = queued.dropped_bytes;
  if (queued.size > K1CORE_LOG_MAX_FRAME_BYTES) {
    self->gap.frames++;
    self->gap.bytes += queued.size;
    queued.size = 0;
  }
  const int64_t time_us = self->provisions->time_us + (int64_t)queued.microseconds;
  return (!(self->gap.frames || self->gap.full) || add_gap(self, time_us)) &&
         (!queued.size || add_frame(self, &queued, time_us));
}

static bool is_old(const signer *self, uint32_t since) {
  return CONTROL[MICROSECONDS] - since >= self->provisions->batch_age_us;
}

/* Linux cannot ask for a closing record, so a stream that falls silent gets one. */
static bool seal_is_due(const signer *self) {
  const uint32_t entries = self->log.tree.leaves;
  if (!entries) {
    return !self->is_closed && !flag(HAS_ENTRY) && flag(HAS_ROOM) &&
           is_old(self, self->last_entry_at);
  }
  return self->batch_frames >= self->provisions->batch_frames ||
         entries + 2u > K1ISOLATED_ENTRIES || is_old(self, self->opened_at);
}

k1core_status sign_frames(k1core_device *device, const k1core_key *key,
                          k1isolated_provisions *provisions) {
  static signer self;
  uint8_t id[K1CORE_HASH_BYTES];
  self.device = device;
  self.key = key;
  self.provisions = provisions;
  self.is_closed = true; /* A log without frames gets no closing record. */
  draw(&self, id);
  k1core_log_start(&self.log, hardware_sha256, id, 0);
  k1core_log_set_framing(&self.log, K1CORE_FRAMES_PACKETS);
  if (provisions->segment_frames) {
    k1core_log_set_segment(&self.log, 0, 0);
  }
  k1core_put_bytes(self.head.id, id, sizeof self.head.id);
  self.head.is_rotating = self.log.rotating;
  k1core_status status = k1core_public_key(device, self.head.public_key, key);
  if (status == K1CORE_OK) {
    post(&self);
    CONTROL[STATE] = K1ISOLATED_SIGNING;
  }
  while (status == K1CORE_OK) {
    if (seal_is_due(&self)) {
      status = seal(&self);
    } else if (flag(HAS_ENTRY) && !take_entry(&self)) {
      status = K1CORE_ERROR_ARGUMENT; /* The time is beyond what a log can hold. */
    }
  }
  return status;
}
