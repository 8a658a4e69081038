/* Sends lines of sensor data from standard input to a collector:
 *   gateway HOST PORT KEY CERTIFICATE TRUSTED
 * It succeeds only once the collector has confirmed that it wrote them all out. */
#define _POSIX_C_SOURCE 200809L
#include <unistd.h>

#include "tls.h"

#define PATIENCE_SECONDS 60

static bool connect_to(SSL *connection, char *host, char *port) {
  BIO *socket = BIO_new(BIO_s_connect());
  if (!socket) {
    return false;
  }
  SSL_set_bio(connection, socket, socket);
  if (BIO_set_conn_hostname(socket, host) <= 0 || BIO_set_conn_port(socket, port) <= 0 ||
      BIO_do_connect(socket) <= 0) {
    return tls_complain("gateway: cannot reach the collector", NULL);
  }
  tls_set_patience(SSL_get_fd(connection), PATIENCE_SECONDS);
  return (SSL_set1_host(connection, host) && SSL_connect(connection) == 1) ||
         tls_complain("gateway: the handshake failed", connection);
}

/* Unbuffered, so that each reading leaves as it arrives. */
static bool send_input(SSL *connection) {
  char data[4096];
  ssize_t length;
  while ((length = read(STDIN_FILENO, data, sizeof data)) > 0) {
    if (SSL_write(connection, data, (int)length) <= 0) {
      return tls_complain("gateway: the connection broke", NULL);
    }
  }
  if (length < 0) {
    perror("gateway: standard input");
  }
  return length == 0;
}

/* Sends close_notify, and waits for the collector's. In TLS 1.3 a refusal of our certificate may
 * come only now, and a second SSL_shutdown could take that alert for the answer. */
static bool await_confirmation(SSL *connection) {
  char byte;
  return (SSL_shutdown(connection) == 0 &&
          SSL_get_error(connection, SSL_read(connection, &byte, 1)) == SSL_ERROR_ZERO_RETURN) ||
         tls_complain("gateway: the collector did not confirm the data", NULL);
}

int main(int count, char **arguments) {
  if (count != 6) {
    fputs("usage: gateway HOST PORT KEY CERTIFICATE TRUSTED <READINGS\n", stderr);
    return 2;
  }
  SSL_CTX *context = tls_context(TLS_client_method(), arguments[3], arguments[4], arguments[5]);
  if (!context) {
    return 2;
  }
  SSL *connection = SSL_new(context);
  const bool sent = connection && connect_to(connection, arguments[1], arguments[2]) &&
                    send_input(connection) && await_confirmation(connection);
  SSL_free(connection);
  SSL_CTX_free(context);
  return sent ? 0 : 1;
}
