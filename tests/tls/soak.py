"""Handshakes from more clients at once than the core has slots: python -m tests.tls.soak

The clients are unmodified OpenSSL. In every round each waits, with the server's ephemeral key in
hand, until all have one, so that all those keys are alive at once.
"""

import contextlib
import socket
import ssl
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.tls import peers

CLIENTS = 8


def _step(operation, connection, incoming, outgoing, before_answer=lambda: None):
    while True:
        try:
            result = operation()
            connection.sendall(outgoing.read())
            return result
        except ssl.SSLWantReadError:
            if outgoing.pending:
                before_answer()
                connection.sendall(outgoing.read())
            data = connection.recv(65536)
            assert data, "the collector hung up"
            incoming.write(data)


def _client(port, number, rounds, together):
    context = ssl.create_default_context(cafile="authority.crt")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.load_cert_chain("client.crt", "client.key")
    context.set_ecdh_curve("secp256k1")
    context.set_ciphers(peers.CIPHERS[number % 2])
    try:
        for turn in range(rounds):
            buffers = ssl.MemoryBIO(), ssl.MemoryBIO()
            tls = context.wrap_bio(*buffers, server_hostname="localhost")
            with socket.create_connection(("127.0.0.1", port), peers.PATIENCE) as connection:
                _step(tls.do_handshake, connection, *buffers, before_answer=together.wait)
                tls.write(f"reading {number} {turn}\n".encode())
                _step(tls.unwrap, connection, *buffers)
            if number == 0 and turn % 25 == 24:
                print(f"{(turn + 1) * CLIENTS:,} handshakes", file=sys.stderr)
    except BaseException:
        together.abort()
        raise


def soak(rounds, setting=peers.CORE):
    """Gives the collector's counters, once every reading has arrived and every slot is free."""
    together = threading.Barrier(CLIENTS, timeout=peers.PATIENCE)
    with peers.collector(setting) as server, ThreadPoolExecutor(CLIENTS) as pool:
        list(
            pool.map(lambda number: _client(server.port, number, rounds, together), range(CLIENTS))
        )
    assert server.output == ""
    sent = [f"CN=gateway-1\treading {a} {b}" for a in range(CLIENTS) for b in range(rounds)]
    assert sorted(Path("collected").read_text().splitlines()) == sorted(sent)
    counters, handshakes = peers.take_counters(), rounds * CLIENTS
    assert counters["slots"] < CLIENTS
    # The held key's public half is derived once. A client's certificate and its proof are verified.
    assert peers.work_of(counters) == [handshakes + 1, handshakes, 2 * handshakes, handshakes]
    return counters


def main():
    handshakes = 1000
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        peers.make_certificates(peers.PLAIN)
        counters = soak(handshakes // CLIENTS)
    del counters["curves"], counters["cores"]
    free, slots = counters.pop("free_slots"), counters.pop("slots")
    print(f"{handshakes:,} handshakes from {CLIENTS} clients; {free} of {slots} slots free")
    print("Core cycles for each, as the server, with a client's certificate:")
    cycles = {name: counter["cycles"] / handshakes for name, counter in counters.items()}
    for name, share in (cycles | {"total": sum(cycles.values())}).items():
        print(f"  {name:<12}{share:>8,.0f}")


if __name__ == "__main__":
    main()
