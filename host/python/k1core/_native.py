"""Compiles the drivers, transports and simulator on first use, and caches the shared libraries.

The package ships sources, so one wheel suits every processor and C library. The wheel for boards
also has all but the simulator compiled, in the folder COMPILED.
"""

import fcntl
import hashlib
import logging
import os
import platform
import shutil
from collections.abc import Callable
from pathlib import Path

from . import _abi, _verilator
from ._compilers import c_compiler, run
from ._curves import SECP256K1, Curve
from ._errors import DeviceError

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "sources").is_dir()
COMPILED = "compiled"
_TOP = "mkK1Core"
_DRIVER_HEADERS = "host/driver/*.h"
_SIMULATOR = (_DRIVER_HEADERS, "host/sim/*.cpp", "host/sim/*.h")
WIDE_SIMULATOR_NAME = f"sim-{_abi.WIDE_BUILD}"
B233_SIMULATOR_NAME = f"sim-{_abi.B233_BUILD}"
_WIDE_VERILOG = ("bluespec/wide/verilog/*.v", "bluespec/verilog/mkSha256.v")


def driver_library() -> Path:
    """The drivers and their batches as one shared library. Needs a C compiler, the first time."""
    parts = "host/driver/*.[ch]", "host/wide/*.[ch]", "host/service/k1core_many.[ch]"
    return _cached("driver", _build_c, *parts)


def linux_library() -> Path:
    """The transports to a board, likewise."""
    return _cached("linux", _build_c, _DRIVER_HEADERS, "host/linux/*.[ch]")


def field_library() -> Path:
    """The driver of the HLS field core, likewise."""
    return _cached("field", _build_c, _DRIVER_HEADERS, "hls/*.h", "host/field/*.[ch]")


def isolated_library() -> Path:
    """The driver of the isolated signer's mailbox, likewise."""
    return _cached("isolated", _build_c, _DRIVER_HEADERS, "host/log/*.h", "host/isolated/*.[ch]")


def log_library() -> Path:
    """The tree and the chain of a signed log, likewise."""
    return _cached("log", _build_c, _DRIVER_HEADERS, "host/log/*.[ch]")


def provider_library() -> Path:
    """The OpenSSL provider. Needs OpenSSL's headers too, the first time."""
    return _module("provider", _build_provider, "wide", "service/wide", "openssl")


def pkcs11_library() -> Path:
    """The PKCS #11 module. Needs p11-kit's header as well."""
    return _module("pkcs11", _build_pkcs11, "pkcs11")


def _module(name: str, build: Callable[[Path], Path], *own: str) -> Path:
    parts = [f"host/{folder}/*.[ch]" for folder in ("driver", "linux", "service", "link", *own)]
    return _cached(name, build, *parts, "host/sim/*.h")


def simulator_name(curve: Curve) -> str:
    """host/link/k1core_link.h looks for it as libk1core-NAME.so."""
    return "sim" if curve is SECP256K1 else f"sim-{curve.build}"


def simulator_library(curve: Curve = SECP256K1) -> Path:
    """A Verilated core and its transport. Needs C++ and Verilator, the first time."""
    sources = [*_SIMULATOR, "bluespec/verilog/*.v"]
    if curve is not SECP256K1:  # Its own files take the place of their namesakes.
        sources.append(f"bluespec/verilog/{curve.build}/*.v")
    return _cached(simulator_name(curve), _build_simulator, *sources)


def wide_simulator_library() -> Path:
    """The same for the wide core."""
    return _cached(WIDE_SIMULATOR_NAME, _build_wide_simulator, *_SIMULATOR, *_WIDE_VERILOG)


def b233_simulator_library() -> Path:
    """The same for the B-233 core, whose own files take the place of the wide core's namesakes."""
    sources = (*_SIMULATOR, *_WIDE_VERILOG, "bluespec/b233/verilog/*.v")
    return _cached(B233_SIMULATOR_NAME, _build_wide_simulator, *sources)


def _checkout() -> Path:
    return _PACKAGE.parents[2]


def _sources(pattern: str) -> list[Path]:
    """`pattern` is as in a checkout. pyproject.toml copies each folder into a wheel's `sources`."""
    place, name = os.path.split(pattern)
    inside = Path(*Path(place).parts[1:] or [place])
    folder = _PACKAGE / "sources" / inside if _INSTALLED else _checkout() / place
    if not (found := sorted(folder.glob(name))):
        raise DeviceError(f"this copy of k1core is incomplete: {folder} holds no sources")
    return found


def _cache_folder() -> Path:
    if chosen := os.environ.get("K1CORE_NATIVE_CACHE"):
        return Path(chosen).absolute()
    if not _INSTALLED:
        return _checkout() / "build/host/native"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "k1core/native"


def _fingerprint(sources: dict[str, bytes]) -> str:
    """Covers the compilers' options, and the platform, for home folders that hosts share."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + Path(_verilator.__file__).read_bytes())
    digest.update(repr((platform.machine(), platform.libc_ver())).encode())
    for name, content in sources.items():
        digest.update(f"{name} {len(content)}\n".encode() + content)
    return digest.hexdigest()[:16]


def _cached(name: str, build: Callable[[Path], Path], *patterns: str) -> Path:
    paths = [path for pattern in patterns for path in _sources(pattern)]
    if (shipped := _PACKAGE / COMPILED / f"{name}.so").exists():
        return shipped
    cache = _cache_folder()
    try:
        sources = {path.name: path.read_bytes() for path in paths}
        library = cache / f"k1core-{name}-{_fingerprint(sources)}.so"
        if library.exists():
            return library
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (cache / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not library.exists():  # Another process may have built it meanwhile.
                _build_whole(library, cache / name, sources, build)
    except OSError as error:
        raise DeviceError(
            f"cannot build in {cache}: {error.strerror}; K1CORE_NATIVE_CACHE names another folder"
        ) from error
    return library


def _build_whole(
    library: Path, scratch: Path, sources: dict[str, bytes], build: Callable[[Path], Path]
) -> None:
    """`library` appears whole or not at all. `scratch` may hold the remains of a killed build."""
    shutil.rmtree(scratch, ignore_errors=True)
    work = scratch / str(os.getpid())  # The compilers of a killed build may still be writing.
    work.mkdir(parents=True)
    try:
        for name, content in sources.items():
            (work / name).write_bytes(content)
        build(work).replace(library)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _build_c(work: Path, *more_options: str) -> Path:
    # g++ forgets `-x c` after each file.
    as_c = [word for path in sorted(work.glob("*.c")) for word in ("-x", "c", path.name)]
    options = ("-std=c99", "-O2", "-fPIC", "-shared", "-pthread")
    run(work, *c_compiler(), *options, "-o", "library.so", *as_c, *more_options)
    return work / "library.so"


def _build_module(work: Path, needs: str) -> Path:
    """It looks for the simulator beside itself, and stays loaded for its fork handlers."""
    linking = ("-lcrypto", "-ldl", "-Wl,-rpath,$ORIGIN,-z,defs,-z,nodelete")
    try:
        return _build_c(work, "-std=c11", "-fvisibility=hidden", *linking)
    except DeviceError as error:
        raise DeviceError(f"{needs}. {error}") from None


def _build_provider(work: Path) -> Path:
    needs = "the provider needs the headers of OpenSSL 3 (apt install libssl-dev)"
    return _build_module(work, needs)


def _build_pkcs11(work: Path) -> Path:
    needs = "the module needs the headers of OpenSSL 3 and p11-kit"
    return _build_module(work, f"{needs} (apt install libssl-dev libp11-kit-dev)")


def _build_simulator(work: Path, top: str = _TOP) -> Path:
    logging.getLogger("k1core").warning("k1core: compiling the simulated core; this happens once")
    verilog = sorted(work.glob("*.v"))
    harness, options = [work / "k1core_sim.cpp"], ["--prefix", f"V{_TOP}"]
    return _verilator.build(work / "sim.so", top, verilog, harness, options=options)


def _build_wide_simulator(work: Path) -> Path:
    return _build_simulator(work, "mkWideCore")
