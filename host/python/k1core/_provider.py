"""Installs the OpenSSL provider of host/openssl, with a configuration that loads it."""

import os
import re
from pathlib import Path

from . import _native
from ._errors import InputError
from ._files import reporting, write_output

MODULE, CONFIGURATION = "k1core.so", "k1core.cnf"
SIMULATOR = "libk1core-sim.so"  # K1CORE_SIMULATOR_LIBRARY of host/link/k1core_link.h

_TEMPLATE = """\
# Made by `k1core provider`. Name this file in OPENSSL_CONF.
openssl_conf = setup
config_diagnostics = 1

[setup]
providers = providers
alg_section = algorithms

[providers]
default = default_provider
k1core = k1core_provider

[default_provider]
activate = 1

[k1core_provider]
module = {module}
{device}
activate = 1

[algorithms]
default_properties = ?provider=k1core

# This file takes the place of the system's, so `openssl req` needs these too.
[req]
distinguished_name = subject
x509_extensions = authority

[subject]
commonName = Common Name

[authority]
basicConstraints = critical, CA:true
subjectKeyIdentifier = hash
"""


def _quoted(text: str) -> str:
    if not text.isprintable():
        raise InputError(f"OpenSSL's configuration cannot hold the name {text!r}")
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def install(folder: Path, device: str | None) -> Path:
    """Gives the configuration's path. A `device` goes into it, and overrides K1CORE_DEVICE."""
    folder = folder.absolute()
    setting = f"device = {_quoted(device)}" if device else "# device = uio:/dev/uio0"
    configuration = _TEMPLATE.format(module=_quoted(str(folder / MODULE)), device=setting)
    libraries = {MODULE: _native.provider_library()}
    if (device or os.environ.get("K1CORE_DEVICE") or "sim") == "sim":
        libraries[SIMULATOR] = _native.simulator_library()
    with reporting("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        # Each file is replaced by a rename, which spares a server that has the old one loaded.
        for name, library in libraries.items():
            write_output(str(folder / name), library.read_bytes())
    write_output(str(folder / CONFIGURATION), os.fsencode(configuration))
    return folder / CONFIGURATION
