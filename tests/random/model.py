"""The generator as docs/random.md defines it, on OpenSSL's ChaCha20."""

import hashlib

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms


class Model:
    def __init__(self):
        self.key = bytes(32)

    def reseed(self, samples, seed=b""):
        self.key = hashlib.sha256(
            self.key + seed + b"".join(x.to_bytes(2) for x in samples)
        ).digest()

    def read(self, length):
        cipher = Cipher(algorithms.ChaCha20(self.key, bytes(16)), mode=None)
        stream = cipher.encryptor().update(bytes(32 + length))
        self.key = stream[:32]
        return stream[32:]
