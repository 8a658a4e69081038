#define _POSIX_C_SOURCE 200809L
#include "tls.h"

#include <openssl/err.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <signal.h>
#include <string.h>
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

/* Keys are exchanged on the curve of our own key, if the peer agrees. TLS 1.3 lacks secp256k1. */
static bool choose_protocol(SSL_CTX *context) {
  char curve[80] = "";
  (void)EVP_PKEY_get_group_name(SSL_CTX_get0_privatekey(context), curve, sizeof curve, NULL);
  const bool needs_1_2 = strcmp(curve, "secp256k1") == 0;
  return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
         SSL_CTX_set_max_proto_version(context, needs_1_2 ? TLS1_2_VERSION : TLS1_3_VERSION) &&
         SSL_CTX_set_cipher_list(context, CIPHERS) &&
         SSL_CTX_set1_groups_list(context, needs_1_2 ? "secp256k1:P-256" : "P-256:secp256k1");
}

SSL_CTX *tls_context(const SSL_METHOD *method, const char *key, const char *certificate,
                     const char *trusted) {
  SSL_CTX *context = SSL_CTX_new(method);
  const char *problem = NULL;
  (void)signal(SIGPIPE, SIG_IGN);
  if (!context) {
    problem = "this OpenSSL has no TLS";
  } else if (!SSL_CTX_use_certificate_chain_file(context, certificate)) {
    problem = "cannot use the certificate";
  } else if (!use_key(context, key) || !SSL_CTX_check_private_key(context)) {
    problem = "cannot use the key, or it is not the certificate's";
  } else if (!choose_protocol(context)) {
    problem = "this OpenSSL lacks P-256, secp256k1 or the ciphers";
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
  SSL_CTX_set_num_tickets(context, 0);
  /* Otherwise OpenSSL verifies our own certificate too, in every handshake. */
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
  return context;
}
