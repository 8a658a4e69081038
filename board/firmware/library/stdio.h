/* Mbed TLS includes this, and here uses nothing of it. */
