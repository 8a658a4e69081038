"""Detached signatures, made and checked by `openssl dgst -sha256` itself."""

import os
import subprocess
from pathlib import Path

from evidence.shape import Malformed
from tools.audit import MANIFEST, PAGE, REPORT

PASSPHRASE = "KEY_PASSPHRASE"


def _signature(folder: Path, name: str) -> Path:
    return folder / f"{name}.sig"


def _openssl(*arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
    """Absolute paths cannot be taken for options."""
    words = [word.absolute() if isinstance(word, Path) else word for word in arguments]
    return subprocess.run(["openssl", *words], capture_output=True, check=False)


def withdraw(folder: Path) -> None:
    for name in (REPORT, PAGE, MANIFEST):
        _signature(folder, name).unlink(missing_ok=True)


def sign(files: dict[str, Path], folder: Path, key: Path) -> list[Path]:
    """All of the files or none. No message gives `key`, in case it is the key and not its name."""
    if not os.path.isfile(key):  # noqa: PTH113 (pathlib raises, with the name, if that is too long)
        raise Malformed("KEY must name the file of a private key")
    # Without the variable, OpenSSL asks on the terminal if the key is encrypted.
    passphrase = ["-passin", f"env:{PASSPHRASE}"] if PASSPHRASE in os.environ else []
    made = {}
    for name, path in files.items():
        done = _openssl("dgst", "-sha256", "-sign", key, *passphrase, path)
        if done.returncode:
            raise Malformed(
                "OpenSSL cannot sign with KEY. It must be an EC or RSA private key; if it is "
                f"encrypted, type its passphrase or export it as {PASSPHRASE}"
            )
        made[_signature(folder, name)] = done.stdout
    withdraw(folder)
    for path, signature in made.items():
        path.write_bytes(signature)
    return list(made)


def faults(files: dict[str, Path], folder: Path, public_key: Path) -> list[tuple[str, Path]]:
    if (
        not public_key.is_file()
        or _openssl("pkey", "-pubin", "-noout", "-in", public_key).returncode
    ):
        raise Malformed("PUB must name the file of a public key that OpenSSL can read")
    found = []
    for name, path in files.items():
        signature = _signature(folder, name)
        verify = ("dgst", "-sha256", "-verify", public_key, "-signature", signature, path)
        if not signature.is_file():
            found.append(("missing", signature))
        elif not path.is_file() or _openssl(*verify).returncode:
            found.append(("bad signature", path))
    return found
