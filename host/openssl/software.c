#include "software.h"

#include <string.h>

struct k1_software k1_software;

/* An algorithm's names are separated by colons, with the usual one first. */
static const OSSL_DISPATCH *find_function(const OSSL_PROVIDER *software, int operation,
                                          const char *name, int id) {
  int no_cache;
  const OSSL_ALGORITHM *algorithm = OSSL_PROVIDER_query_operation(software, operation, &no_cache);
  for (; algorithm && algorithm->algorithm_names; algorithm++) {
    if (strcspn(algorithm->algorithm_names, ":") != strlen(name) ||
        strncmp(algorithm->algorithm_names, name, strlen(name)) != 0) {
      continue;
    }
    for (const OSSL_DISPATCH *entry = algorithm->implementation; entry->function_id; entry++) {
      if (entry->function_id == id) {
        return entry;
      }
    }
  }
  return NULL;
}

#define FIND(operation, algorithm, name, id)                                                       \
  if (!(entry = find_function(software, operation, algorithm, OSSL_FUNC_##id))) {                  \
    return k1_fail("OpenSSL's default provider lacks " #name);                                     \
  }                                                                                                \
  k1_software.name = OSSL_FUNC_##name(entry);
#define FIND_KEYMGMT(name, id) FIND(OSSL_OP_KEYMGMT, "EC", name, id)
#define FIND_SIGNATURE(name, id) FIND(OSSL_OP_SIGNATURE, "ECDSA", name, id)
#define FIND_KEYEXCH(name, id) FIND(OSSL_OP_KEYEXCH, "ECDH", name, id)

static bool find_all(const OSSL_PROVIDER *software) {
  const OSSL_DISPATCH *entry;
  KEYMGMT_FUNCTIONS(FIND_KEYMGMT)
  SIGNATURE_FUNCTIONS(FIND_SIGNATURE)
  KEYEXCH_FUNCTIONS(FIND_KEYEXCH)
  return true;
}

bool k1_find_software(const OSSL_PROVIDER *software) {
  static pthread_mutex_t finding = PTHREAD_MUTEX_INITIALIZER;
  static bool found;
  (void)pthread_mutex_lock(&finding);
  const bool result = found = found || find_all(software);
  (void)pthread_mutex_unlock(&finding);
  return result;
}
