"""Compile the ARM programs and the host's counter. Run alone, it is the lint of their C."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import unicorn

from tools.bench import BenchError
from tools.bench.arm.emulator import Emulator

HERE = Path(__file__).parent
WARNINGS = ("-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow")
CLANG = ("clang", "-std=c11", "-O2", *WARNINGS)


class Library(NamedTuple):
    source: str
    archives: tuple[str, ...]
    """Its own, and then those that it needs."""
    package: str
    curve: str
    number_bytes: int = 32
    """Of a scalar and of a coordinate, or else of a modulus."""
    folders: tuple[Path, ...] = ()
    """Of further sources, and their headers."""


OPENSSL = Library("openssl.c", ("crypto", "z", "zstd", "atomic"), "libssl-dev", "P-256")
OPENSSL_RSA = OPENSSL._replace(source="openssl_rsa.c", curve="")
DRIVER = Library("driver.c", (), "", "", folders=(Path("host/driver"),))
LIBRARIES = {
    "libsecp256k1": Library("libsecp256k1.c", ("secp256k1",), "libsecp256k1-dev", "secp256k1"),
    "Mbed TLS": Library("mbedtls.c", ("mbedcrypto",), "libmbedtls-dev", "secp256k1"),
    "OpenSSL": OPENSSL,
}


def sysroot() -> Path:
    """tools/toolchain/run.sh names it."""
    folder = Path(os.environ["K1CORE_ARM_SYSROOT"])
    if not folder.is_dir():
        raise BenchError("the ARM libraries are missing: run tools/toolchain/install.sh --arm")
    return folder


def package_versions() -> dict[str, str]:
    rows = (sysroot() / "versions").read_text(encoding="utf-8").splitlines()
    return dict(map(str.split, rows))


def link(library: Library, folder: Path) -> Path:
    """A static Linux program, with Debian's C library."""
    program = folder / f"{Path(library.source).stem}.elf"
    target = ("--target=arm-linux-gnueabihf", "-mcpu=cortex-a9", "-marm")
    sources = [HERE / name for name in ("job.c", "loops.S", library.source)]
    sources += [path for further in library.folders for path in sorted(further.glob("*.c"))]
    settings = (
        *(f"-I{further}" for further in library.folders),
        f"--sysroot={sysroot()}",
        f'-DCURVE="{library.curve}"',
        f"-DBYTES={library.number_bytes}",
    )
    archives = [f"-l{name}" for name in library.archives]
    linking = ["-static", "-fuse-ld=lld", *archives, "-o", str(program)]
    subprocess.run([*CLANG, *target, *settings, *sources, *linking], check=True)
    return program


def compile_counter(folder: Path) -> Path:
    """Against the very library that Python's `unicorn` has loaded."""
    counter, package = folder / "counter.so", Path(unicorn.__file__).parent
    inputs = ("-isystem", package / "include", HERE / "counter.c", package / "lib/libunicorn.so.2")
    subprocess.run([*CLANG, "-shared", "-fPIC", *inputs, "-o", counter], check=True)
    return counter


def start(library: Library) -> Emulator:
    with TemporaryDirectory() as scratch:
        return Emulator(link(library, Path(scratch)), compile_counter(Path(scratch)))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        compile_counter(Path(scratch))
        for each in (*LIBRARIES.values(), OPENSSL_RSA, DRIVER):
            link(each, Path(scratch))
