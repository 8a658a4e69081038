import ctypes
import os
import subprocess
from pathlib import Path

import pytest

HOST = Path(__file__).parents[2] / "host"


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The generator and the driver, with Mbed TLS's ChaCha20 and SHA-256."""
    mbedtls, path = Path(os.environ["K1CORE_MBEDTLS"]), tmp_path_factory.mktemp("random") / "lib.so"
    theirs = [mbedtls / f"library/{name}.c" for name in ("chacha20", "sha256", "platform_util")]
    ours = [*HOST.glob("random/*.c"), *HOST.glob("driver/*.c")]
    options = ["-O1", "-shared", "-fPIC", f"-I{HOST}/driver", f"-I{mbedtls}/include"]
    size = f'#include "{HOST}/random/k1core_random.h"\n'
    size += "int generator_bytes(void) { return sizeof(k1core_random); }"
    command = ["gcc", *options, "-o", path, *theirs, *ours, "-x", "c", "-"]
    subprocess.run(command, input=size, text=True, check=True)
    loaded = ctypes.CDLL(str(path))
    loaded.k1core_health_start.restype = loaded.k1core_health_check.restype = ctypes.c_bool
    return loaded
