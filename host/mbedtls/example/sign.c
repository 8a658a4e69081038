/* An ordinary Mbed TLS program, but for the lines that attach the cores:
 *   sign KEY FILE >SIGNATURE */
#include <mbedtls/ctr_drbg.h>
#include <mbedtls/entropy.h>
#include <mbedtls/error.h>
#include <mbedtls/md.h>
#include <mbedtls/pk.h>
#include <stdio.h>

#include "k1core_link.h"
#include "k1core_mbedtls.h"

static bool succeeds(const char *subject, int code) {
  char text[200];
  if (code != 0) {
    mbedtls_strerror(code, text, sizeof text);
    fprintf(stderr, "sign: %s: %s\n", subject, text);
  }
  return code == 0;
}

static bool sign_file(const char *key_file, const char *file) {
  unsigned char digest[32], signature[MBEDTLS_PK_SIGNATURE_MAX_SIZE];
  size_t length = 0;
  mbedtls_entropy_context entropy;
  mbedtls_ctr_drbg_context random;
  mbedtls_pk_context key;
  mbedtls_entropy_init(&entropy);
  mbedtls_ctr_drbg_init(&random);
  mbedtls_pk_init(&key);
  const bool good =
      succeeds("seed", mbedtls_ctr_drbg_seed(&random, mbedtls_entropy_func, &entropy, NULL, 0)) &&
      succeeds("the key",
               mbedtls_pk_parse_keyfile(&key, key_file, NULL, mbedtls_ctr_drbg_random, &random)) &&
      succeeds(file, mbedtls_md_file(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), file, digest)) &&
      succeeds("signing",
               mbedtls_pk_sign(&key, MBEDTLS_MD_SHA256, digest, sizeof digest, signature,
                               sizeof signature, &length, mbedtls_ctr_drbg_random, &random));
  mbedtls_pk_free(&key);
  mbedtls_ctr_drbg_free(&random);
  mbedtls_entropy_free(&entropy);
  if (good && (fwrite(signature, 1, length, stdout) != length || fflush(stdout) != 0)) {
    perror("sign: standard output");
    return false;
  }
  return good;
}

static void report_cycles(k1core_link *link) {
  char reason[K1CORE_REASON_BYTES];
  k1core_service *service;
  k1core_usage usage;
  for (k1core_curve curve = 0; curve < K1CORE_CURVES; curve++) {
    if (k1core_link_service_for(link, &service, reason, curve) == K1CORE_OK &&
        k1core_service_usage(service, &usage) == K1CORE_OK &&
        usage.counters[K1CORE_WORK_SIGN].commands > 0) {
      fprintf(stderr, "the core signed for %llu cycles\n",
              (unsigned long long)usage.counters[K1CORE_WORK_SIGN].cycles);
      return;
    }
  }
  fputs("the device has no core for this key, so Mbed TLS signed\n", stderr);
}

int main(int count, char **arguments) {
  char reason[K1CORE_REASON_BYTES];
  k1core_link *link;
  if (count != 3) {
    fputs("usage: sign KEY FILE >SIGNATURE\n", stderr);
    return 2;
  }
  if (k1core_link_open(&link, reason, NULL) != K1CORE_OK ||
      k1core_mbedtls_attach_link(link, reason) != K1CORE_OK) {
    fprintf(stderr, "sign: %s\n", reason);
    k1core_link_close(link);
    return 3;
  }

  const bool good = sign_file(arguments[1], arguments[2]);
  if (good) {
    report_cycles(link);
  }

  k1core_mbedtls_attach(NULL);
  k1core_link_close(link);
  return good ? 0 : 2;
}
