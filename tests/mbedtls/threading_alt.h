/* POSIX threads in the place of an RTOS, for pool.c. */
#include <pthread.h>

typedef pthread_mutex_t mbedtls_threading_mutex_t;
