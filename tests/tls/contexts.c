/* Makes a secp256k1 key and signs with it, in a thread: contexts [CONFIGURATION]
 * With CONFIGURATION, that happens in a library context which is freed before the thread ends. */
#define _POSIX_C_SOURCE 200809L
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdbool.h>

static OSSL_LIB_CTX *library;
static pthread_barrier_t meeting;

static bool signs(void) {
  unsigned char der[80];
  size_t length = sizeof der;
  EVP_PKEY *key = EVP_PKEY_Q_keygen(library, NULL, "EC", "secp256k1");
  EVP_MD_CTX *context = EVP_MD_CTX_new();
  const bool good =
      key && EVP_DigestSignInit_ex(context, NULL, "SHA256", library, NULL, key, NULL) &&
      EVP_DigestSign(context, der, &length, (const unsigned char *)"a", 1) == 1;
  EVP_MD_CTX_free(context);
  EVP_PKEY_free(key);
  ERR_print_errors_fp(stderr);
  return good;
}

static void *work(void *good) {
  *(bool *)good = signs();
  OPENSSL_thread_stop_ex(library);
  (void)pthread_barrier_wait(&meeting);
  (void)pthread_barrier_wait(&meeting);
  return NULL;
}

int main(int count, char **arguments) {
  pthread_t thread;
  bool good = false;
  if (count > 1 && !OSSL_LIB_CTX_load_config(library = OSSL_LIB_CTX_new(), arguments[1])) {
    return 2;
  }
  (void)pthread_barrier_init(&meeting, NULL, 2);
  (void)pthread_create(&thread, NULL, work, &good);
  (void)pthread_barrier_wait(&meeting);
  OSSL_LIB_CTX_free(library);
  (void)pthread_barrier_wait(&meeting);
  (void)pthread_join(thread, NULL);
  return !good;
}
