#define _POSIX_C_SOURCE 200809L
#include "tls.h"

#include <openssl/err.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>

#define CIPHERS "ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES128-SHA256"

bool tls_complain(const char *what, const SSL *connection) {
  const long verdict = connection ? SSL_get_verify_result(connection) : X509_V_OK;
  flockfile(stderr);
  fprintf(stderr, "%s\n", what);
  if (verdict != X509_V_OK) {
    fprintf(stderr, "the peer's certificate: %s\n", X509_verify_cert_error_string(verdict));
  }
  ERR_print_errors_fp(stderr);
  funlockfile(stderr);
  return false;
}

void tls_set_patience(int socket, int seconds) {
  const struct timeval limit = {.tv_sec = seconds};
  (void)setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  (void)setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

static bool use_key(SSL_CTX *context, const char *uri) {
  OSSL_STORE_CTX *store = OSSL_STORE_open(uri, UI_get_default_method(), NULL, NULL, NULL);
  OSSL_STORE_INFO *found =
      store && OSSL_STORE_expect(store, OSSL_STORE_INFO_PKEY) ? OSSL_STORE_load(store) : NULL;
  const bool good = found && SSL_CTX_use_PrivateKey(context, OSSL_STORE_INFO_get0_PKEY(found));
  OSSL_STORE_INFO_free(found);
  OSSL_STORE_close(store);
  return good;
}

SSL_CTX *tls_context(const SSL_METHOD *method, const char *key, const char *certificate,
                     const char *trusted) {
  SSL_CTX *context = SSL_CTX_new(method);
  const char *problem = NULL;
  (void)signal(SIGPIPE, SIG_IGN);
  if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) ||
      !SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION) ||
      !SSL_CTX_set1_groups_list(context, "secp256k1") ||
      !SSL_CTX_set_cipher_list(context, CIPHERS)) {
    problem = "this OpenSSL has no TLS 1.2 with secp256k1";
  } else if (!SSL_CTX_use_certificate_chain_file(context, certificate)) {
    problem = "cannot use the certificate";
  } else if (!use_key(context, key) || !SSL_CTX_check_private_key(context)) {
    problem = "cannot use the key, or it is not the certificate's";
  } else if (!SSL_CTX_load_verify_file(context, trusted)) {
    problem = "cannot read the trusted certificates";
  }
  if (problem) {
    tls_complain(problem, NULL);
    SSL_CTX_free(context);
    return NULL;
  }
  /* Every connection proves both identities afresh. */
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  /* Otherwise OpenSSL verifies our own certificate too, in every handshake. */
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
  return context;
}
