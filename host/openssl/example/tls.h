/* What the gateway and the collector share. Neither knows of k1core: OPENSSL_CONF brings it in. */
#ifndef EXAMPLE_TLS_H
#define EXAMPLE_TLS_H

#include <openssl/ssl.h>
#include <stdbool.h>

/* TLS 1.3 on P-256, or 1.2 if either side has a key on secp256k1. Both show a certificate. `key` is
 * a file or a URI, such as k1core:key.pem. The peer's certificate must stem from one in `trusted`.
 * Null, after a message, on failure. */
SSL_CTX *tls_context(const SSL_METHOD *method, const char *key, const char *certificate,
                     const char *trusted);

/* Prints `what` and OpenSSL's errors, and gives false. `connection` may be null. */
bool tls_complain(const char *what, const SSL *connection);

/* Makes a read or a write on `socket` fail after that long; with 0, never. */
void tls_set_patience(int socket, int seconds);

#endif
