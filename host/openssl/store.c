/* The URI k1core:FILE, as in provider-storemgmt(7): the file's key goes into a slot, and the
 * program gets only its public half. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <openssl/bn.h>
#include <openssl/core_object.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#include "key.h"

#define FILE_LIMIT (64u * 1024u)

typedef struct {
  k1_provider *provider;
  char *path;
  bool done;
} store;

static int close_store(void *context) {
  store *self = context;
  OPENSSL_free(self->path);
  OPENSSL_free(self);
  return 1;
}

static void *open_store(void *provider, const char *uri) {
  const char *colon = strchr(uri, ':');
  store *self = colon ? OPENSSL_zalloc(sizeof *self) : NULL;
  if (!self) {
    return NULL;
  }
  self->provider = provider;
  if (!(self->path = OPENSSL_strdup(colon + 1))) {
    close_store(self);
    return NULL;
  }
  return self;
}

/* `text` has room for FILE_LIMIT + 1 bytes. Unbuffered, so that it holds the only copy. */
static bool read_file(uint8_t *text, size_t *length, const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file) {
    ERR_raise_data(ERR_LIB_SYS, errno, "k1core: opening the key file");
    return false;
  }
  (void)setvbuf(file, NULL, _IONBF, 0);
  *length = fread(text, 1, FILE_LIMIT + 1, file);
  const bool failed = ferror(file);
  (void)fclose(file);
  if (failed) {
    return k1_fail("the key file cannot be read");
  }
  return *length <= FILE_LIMIT || k1_fail("the file is too large for a key: the limit is 64 KiB");
}

/* Passes over other PEM blocks, such as EC PARAMETERS or a certificate. */
static EVP_PKEY *decode(const store *self, const uint8_t *text, size_t length,
                        OSSL_PASSPHRASE_CALLBACK *ask, void *argument) {
  EVP_PKEY *key = NULL;
  BIO *input = BIO_new_mem_buf(text, (int)length);
  OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(
      &key, NULL, NULL, NULL, OSSL_KEYMGMT_SELECT_PRIVATE_KEY, self->provider->library, NULL);
  if (input && decoder && OSSL_DECODER_CTX_set_passphrase_cb(decoder, ask, argument)) {
    size_t left;
    (void)ERR_set_mark();
    do {
      left = BIO_ctrl_pending(input);
    } while (!OSSL_DECODER_from_bio(decoder, input) && BIO_ctrl_pending(input) < left);
    (void)ERR_pop_to_mark();
  }
  OSSL_DECODER_CTX_free(decoder);
  BIO_free(input);
  return key;
}

static bool refuse_curve(void) {
  char reason[K1CORE_REASON_BYTES] = "the key is not on the curve ";
  for (k1core_curve curve = 0; curve < K1CORE_CURVES; curve++) {
    (void)OPENSSL_strlcat(reason, curve ? " or " : "", sizeof reason);
    (void)OPENSSL_strlcat(reason, k1core_curve_name(curve), sizeof reason);
  }
  return k1_fail(reason);
}

static bool extract_secret(uint8_t *secret, k1core_curve *curve, const EVP_PKEY *key) {
  char group[80] = "";
  BIGNUM *number = NULL;
  if (!key) {
    return k1_fail("the file holds no private key in PEM or DER, or the pass phrase is wrong");
  }
  if (!EVP_PKEY_get_group_name(key, group, sizeof group, NULL) ||
      (*curve = k1_curve_of_group(group)) == K1CORE_CURVES) {
    return refuse_curve();
  }
  const bool good = EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &number) &&
                    BN_bn2binpad(number, secret, K1CORE_NUMBER_BYTES) > 0;
  BN_clear_free(number);
  return good || k1_fail("the key has no private half");
}

static k1_key *hold_secret(const store *self, k1core_curve curve, const uint8_t *secret) {
  char group[80];
  (void)OPENSSL_strlcpy(group, k1_group_name(curve), sizeof group);
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, group, 0), OSSL_PARAM_END};
  return k1_key_make(self->provider, curve, parameters, secret, true);
}

static k1_key *hold_key(const store *self, OSSL_PASSPHRASE_CALLBACK *ask, void *argument) {
  k1core_curve curve = K1CORE_CURVES;
  uint8_t secret[K1CORE_NUMBER_BYTES];
  uint8_t *text = OPENSSL_malloc(FILE_LIMIT + 1);
  size_t length = 0;
  k1_key *key = NULL;
  if (text && read_file(text, &length, self->path)) {
    EVP_PKEY *decoded = decode(self, text, length, ask, argument);
    if (extract_secret(secret, &curve, decoded)) {
      key = hold_secret(self, curve, secret);
    }
    EVP_PKEY_free(decoded);
  }
  OPENSSL_clear_free(text, FILE_LIMIT + 1);
  k1core_wipe(secret, sizeof secret);
  return key;
}

static int load(void *context, OSSL_CALLBACK *deliver, void *receiver,
                OSSL_PASSPHRASE_CALLBACK *ask, void *argument) {
  store *self = context;
  int type = OSSL_OBJECT_PKEY;
  char algorithm[] = "EC";
  k1_key *key = hold_key(self, ask, argument);
  const OSSL_PARAM object[] = {
      OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
      OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, algorithm, 0),
      OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof key),
      OSSL_PARAM_END,
  };
  self->done = true;
  const bool delivered = key && deliver(object, receiver);
  k1_key_free(key);
  return delivered;
}

static int at_end(void *context) { return ((store *)context)->done; }

/* With one object to give, hints about what is wanted change nothing. */
static int set_params(void *context, const OSSL_PARAM params[]) {
  (void)context;
  (void)params;
  return 1;
}

/* OpenSSL calls this if it prefers another provider's keys, and on a refusal takes this one's. */
static int export_object(void *context, const void *reference, size_t size, OSSL_CALLBACK *callback,
                         void *argument) {
  (void)context;
  (void)reference;
  (void)size;
  (void)callback;
  (void)argument;
  return 0;
}

const OSSL_DISPATCH k1_store_functions[] = {
    ENTRY(STORE_OPEN, open_store),
    ENTRY(STORE_SET_CTX_PARAMS, set_params),
    ENTRY(STORE_LOAD, load),
    ENTRY(STORE_EXPORT_OBJECT, export_object),
    ENTRY(STORE_EOF, at_end),
    ENTRY(STORE_CLOSE, close_store),
    {0},
};
