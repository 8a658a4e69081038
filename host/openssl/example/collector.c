/* Takes lines of sensor data from gateways, and prints each after its sender's name and a tab:
 *   collector HOST PORT KEY CERTIFICATE TRUSTED
 * It runs until SIGINT or SIGTERM. PORT 0 means any free one. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tls.h"

#define WORKERS 16
#define LINE_LIMIT 65536u
#define HANDSHAKE_SECONDS 60

typedef struct {
  pthread_t thread;
  int socket; /* -1 between connections. */
} worker;

static SSL_CTX *context;
static int listener;
/* Guards `stopping` and each worker's socket. */
static pthread_mutex_t sockets = PTHREAD_MUTEX_INITIALIZER;
static bool stopping;

static bool print_line(const SSL *connection, const char *line, size_t length) {
  const X509_NAME *sender = X509_get_subject_name(SSL_get0_peer_certificate(connection));
  flockfile(stdout);
  const bool good = X509_NAME_print_ex_fp(stdout, sender, 0, XN_FLAG_RFC2253) >= 0 &&
                    putchar('\t') != EOF && fwrite(line, 1, length, stdout) == length &&
                    putchar('\n') != EOF && fflush(stdout) == 0;
  funlockfile(stdout);
  return good || tls_complain("collector: cannot write to standard output", NULL);
}

/* True once the gateway has closed in good order, and all of its lines are out. */
static bool receive_lines(SSL *connection) {
  char line[LINE_LIMIT + 1];
  size_t length = 0;
  int result;
  while ((result = SSL_read(connection, line + length, (int)(sizeof line - length))) > 0) {
    const char *start = line, *end;
    length += (size_t)result;
    while ((end = memchr(start, '\n', length))) {
      if (!print_line(connection, start, (size_t)(end - start))) {
        return false;
      }
      length -= (size_t)(end + 1 - start);
      start = end + 1;
    }
    if (length > LINE_LIMIT) {
      return tls_complain("collector: a line is longer than 65,536 bytes", NULL);
    }
    memmove(line, start, length);
  }
  if (SSL_get_error(connection, result) != SSL_ERROR_ZERO_RETURN) {
    return tls_complain("collector: a connection broke", NULL);
  }
  return length == 0 || print_line(connection, line, length);
}

static void serve(int socket) {
  SSL *connection = SSL_new(context);
  tls_set_patience(socket, HANDSHAKE_SECONDS);
  if (!connection || !SSL_set_fd(connection, socket) || SSL_accept(connection) != 1) {
    tls_complain("collector: a handshake failed", connection);
  } else {
    tls_set_patience(socket, 0); /* A sensor may be silent for long. */
    if (receive_lines(connection)) {
      (void)SSL_shutdown(connection);
    }
  }
  SSL_free(connection);
}

/* False once the collector is stopping. */
static bool set_socket(worker *self, int socket) {
  (void)pthread_mutex_lock(&sockets);
  const bool running = !stopping;
  self->socket = running ? socket : -1;
  (void)pthread_mutex_unlock(&sockets);
  return running;
}

static void *work(void *self) {
  bool running = true;
  while (running) {
    const int socket = accept(listener, NULL, NULL);
    if (set_socket(self, socket) && socket >= 0) {
      serve(socket);
    }
    running = set_socket(self, -1);
    if (socket >= 0) {
      (void)close(socket);
    }
  }
  return NULL;
}

static bool listen_on(const char *host, const char *port) {
  BIO_ADDRINFO *found = NULL;
  const bool good =
      BIO_lookup(host, port, BIO_LOOKUP_SERVER, AF_INET, SOCK_STREAM, &found) &&
      (listener = BIO_socket(AF_INET, SOCK_STREAM, 0, 0)) >= 0 &&
      BIO_listen(listener, BIO_ADDRINFO_address(found), BIO_SOCK_REUSEADDR | BIO_SOCK_KEEPALIVE);
  BIO_ADDRINFO_free(found);
  struct sockaddr_in bound;
  socklen_t size = sizeof bound;
  if (!good || getsockname(listener, (struct sockaddr *)&bound, &size) != 0) {
    return tls_complain("collector: cannot listen", NULL);
  }
  fprintf(stderr, "collector: listening on port %u\n", ntohs(bound.sin_port));
  return true;
}

static void stop(worker *workers, size_t count) {
  (void)pthread_mutex_lock(&sockets);
  stopping = true;
  (void)shutdown(listener, SHUT_RDWR);
  for (size_t i = 0; i < count; i++) {
    if (workers[i].socket >= 0) {
      (void)shutdown(workers[i].socket, SHUT_RDWR);
    }
  }
  (void)pthread_mutex_unlock(&sockets);
  for (size_t i = 0; i < count; i++) {
    (void)pthread_join(workers[i].thread, NULL);
  }
}

int main(int count, char **arguments) {
  worker workers[WORKERS];
  size_t started = 0;
  sigset_t endings;
  int ending;
  if (count != 6) {
    fputs("usage: collector HOST PORT KEY CERTIFICATE TRUSTED >READINGS\n", stderr);
    return 2;
  }
  context = tls_context(TLS_server_method(), arguments[3], arguments[4], arguments[5]);
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  (void)pthread_sigmask(SIG_BLOCK, &endings, NULL);
  if (context && listen_on(arguments[1], arguments[2])) {
    for (; started < WORKERS; started++) {
      workers[started].socket = -1;
      if ((errno = pthread_create(&workers[started].thread, NULL, work, &workers[started]))) {
        perror("collector: cannot start a thread");
        break;
      }
    }
    if (started == WORKERS) {
      (void)sigwait(&endings, &ending);
    }
    stop(workers, started);
  }
  SSL_CTX_free(context); /* With the key goes its slot. */
  return started == WORKERS ? 0 : 2;
}
