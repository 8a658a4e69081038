#define _GNU_SOURCE /* For secure_getenv. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "provider.h"

void k1_report_counters(k1core_service *service) {
  static const char *const names[K1CORE_WORK_KINDS] = {
      [K1CORE_WORK_LOAD] = "load_key",         [K1CORE_WORK_ERASE] = "erase_key",
      [K1CORE_WORK_PUBLIC_KEY] = "public_key", [K1CORE_WORK_SIGN] = "sign",
      [K1CORE_WORK_VERIFY] = "verify",         [K1CORE_WORK_EXCHANGE] = "ecdh",
  };
  const char *path = secure_getenv("K1CORE_COUNTERS");
  k1core_usage usage;
  if (!path || !*path || k1core_service_usage(service, &usage) != K1CORE_OK) {
    return;
  }
  /* The line fits in the stream's buffer, so processes that share the file do not mix theirs. */
  FILE *file = fopen(path, "ae");
  if (!file) {
    perror("k1core: K1CORE_COUNTERS");
    return;
  }
  fputc('{', file);
  for (size_t work = 0; work < K1CORE_WORK_KINDS; work++) {
    fprintf(file, "\"%s\":{\"commands\":%" PRIu64 ",\"cycles\":%" PRIu64 "},", names[work],
            usage.counters[work].commands, usage.counters[work].cycles);
  }
  fprintf(file, "\"slots\":%" PRIu32 ",\"free_slots\":%" PRIu32 "}\n", usage.info.slots,
          usage.info.free_slots);
  if (fclose(file) != 0) {
    perror("k1core: K1CORE_COUNTERS");
  }
}
