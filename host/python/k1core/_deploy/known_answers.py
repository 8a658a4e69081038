"""The identity and known answers of a design that has just been loaded."""

import contextlib
import ctypes
import hashlib
import itertools
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_int, c_uint32, c_void_p

from .. import _abi, _driver, _isolated, _native
from .._core import open_board
from .._curves import SECP256K1
from .._errors import DeviceError
from .._libcrypto.curves import domain
from .._transports import Hardware
from .manifest import CALCULATORS

_FIELD_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "multiply": lambda a, b: a * b,
    "square": lambda a, _: a * a,
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
}
_FIELD_PROTOTYPES: _driver.Prototypes = {
    "k1field_init": (c_int, [c_void_p, c_void_p]),
    "k1field_compute": (c_int, [c_void_p, c_void_p, c_uint32, c_void_p, c_void_p]),
    "k1field_status_text": (c_char_p, [c_int]),
}


def _words(number: int) -> ctypes.Array[c_uint32]:
    words = (number >> 32 * index & 0xFFFFFFFF for index in range(_abi.FIELD_WORDS))
    return (c_uint32 * _abi.FIELD_WORDS)(*words)


def _test_field_core(transport: Hardware) -> None:
    driver = _driver.bind(_native.field_library(), _FIELD_PROTOTYPES)
    device = ctypes.pointer(_abi.FieldDevice())
    prime = domain(SECP256K1).prime
    # Edges, and numbers that set bits in every multiplier tile.
    operands = [2, prime - 1, *(int(hashlib.sha256(bytes(n)).hexdigest(), 16) for n in range(3))]

    def check(status: int) -> None:
        if status != _abi.FieldStatus.OK:
            raise DeviceError(driver.k1field_status_text(status).decode())

    check(driver.k1field_init(device, transport.address))
    for name, model in _FIELD_OPERATIONS.items():
        code = getattr(_abi, f"FIELD_{name.upper()}")
        for a, b in itertools.permutations(operands, 2):
            result = _words(0)
            check(driver.k1field_compute(device, result, code, _words(a), _words(b)))
            if list(result) != list(_words(model(a, b) % prime)):
                raise DeviceError(f"the core gave a wrong answer in its self test (step: {name})")


def described(cores: Sequence[str]) -> str:
    return f"the {' and '.join(cores)} core{'s' * (len(cores) > 1)}"


def compile_drivers(cores: Sequence[str]) -> None:
    """Ahead of the load, so that a missing compiler costs nobody a working design."""
    _native.linux_library()
    if cores[0] in CALCULATORS:
        _native.field_library()
    else:
        _native.driver_library()
    if cores[0] == _isolated.BUILD:
        _native.isolated_library()


def run(cores: Sequence[str], device: str) -> None:
    if cores[0] in CALCULATORS:
        with contextlib.closing(Hardware(device, deploying=True)) as transport:
            _test_field_core(transport)
    elif cores[0] == _isolated.BUILD:  # Only its own firmware can reach the core, and test it.
        with _isolated.opened(device, deploying=True) as mailbox:
            mailbox.await_phase(_abi.IsolatedPhase.READY)
    else:
        with open_board(device, deploying=True) as opened:
            if sorted(found := opened.cores) != sorted(cores):
                raise DeviceError(f"the design holds {described(found)}, not {described(cores)}")
            opened.self_test()
