/* What the provider does with slots, through OpenSSL's own interface: slots URI FILE
 * Both name the same key. It ends at the first expectation that does not hold. */
#define _POSIX_C_SOURCE 200809L
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/store.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) expect(condition, #condition)
#define SLOTS 4
#define THREADS 6

static void expect(bool holds, const char *text) {
  if (!holds) {
    ERR_print_errors_fp(stderr);
    fprintf(stderr, "expected %s\n", text);
    _exit(1);
  }
}

static EVP_PKEY *load(const char *uri) {
  OSSL_STORE_CTX *store = OSSL_STORE_open(uri, NULL, NULL, NULL, NULL);
  OSSL_STORE_INFO *found = store ? OSSL_STORE_load(store) : NULL;
  EVP_PKEY *key = found ? OSSL_STORE_INFO_get1_PKEY(found) : NULL;
  OSSL_STORE_INFO_free(found);
  OSSL_STORE_close(store);
  return key;
}

static bool signs(EVP_PKEY *key) {
  const unsigned char message[] = "reading";
  unsigned char der[80];
  size_t length = sizeof der;
  EVP_MD_CTX *context = EVP_MD_CTX_new();
  const bool good = EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
                    EVP_DigestSign(context, der, &length, message, sizeof message) == 1 &&
                    EVP_MD_CTX_reset(context) &&
                    EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
                    EVP_DigestVerify(context, der, length, message, sizeof message) == 1;
  EVP_MD_CTX_free(context);
  return good;
}

static void *sign_in_thread(void *key) { return signs(key) ? key : NULL; }

int main(int count, char **arguments) {
  EVP_PKEY *held[SLOTS - 1];
  pthread_t threads[THREADS];
  BIGNUM *secret = NULL;
  int status;
  EXPECT(count == 3);
  EVP_PKEY *plain = load(arguments[2]);

  /* Every slot but one can hold a key, and that one serves all other keys. */
  for (size_t i = 0; i < SLOTS - 1; i++) {
    EXPECT((held[i] = load(arguments[1])) != NULL);
  }
  EXPECT(EVP_PKEY_eq(held[0], plain) == 1 && ERR_peek_error() == 0);
  EXPECT(load(arguments[1]) == NULL);
  ERR_print_errors_fp(stdout);
  for (size_t i = 0; i < THREADS; i++) {
    EXPECT(pthread_create(&threads[i], NULL, sign_in_thread, i % 2 ? plain : held[i / 2]) == 0);
  }
  for (size_t i = 0; i < THREADS; i++) {
    void *result;
    EXPECT(pthread_join(threads[i], &result) == 0 && result);
  }

  /* The program cannot have a held key's secret. A copy of the key keeps its slot. */
  EXPECT(!EVP_PKEY_get_bn_param(held[0], OSSL_PKEY_PARAM_PRIV_KEY, &secret));
  EVP_PKEY *copy = EVP_PKEY_dup(held[0]);
  EVP_PKEY_free(held[0]);
  EXPECT(signs(copy));
  EVP_PKEY_free(copy);
  EXPECT((held[0] = load(arguments[1])) != NULL);

  /* A child may borrow slots, but neither uses nor erases its parent's. */
  EXPECT(fflush(stdout) == 0);
  const pid_t child = fork();
  if (child == 0) {
    EXPECT(signs(plain) && !signs(held[0]));
    ERR_print_errors_fp(stdout);
    EVP_PKEY_free(held[0]);
    _exit(fflush(stdout));
  }
  EXPECT(waitpid(child, &status, 0) == child && status == 0 && signs(held[0]));

  for (size_t i = 0; i < SLOTS - 1; i++) {
    EVP_PKEY_free(held[i]);
  }
  EVP_PKEY_free(plain);
  return 0;
}
