import contextlib
import shutil

import pytest

from tests.host.conftest import board, cli, offline_pip, shim
from tests.tls import peers

__all__ = ["board", "cli", "offline_pip", "shim"]


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """Stock openssl makes them all through the provider."""
    folder = tmp_path_factory.mktemp("certificates")
    with contextlib.chdir(folder):
        peers.make_certificates(peers.CORE)
    return folder


@pytest.fixture(autouse=True)
def beside_certificates(certificates, tmp_path, monkeypatch):
    shutil.copytree(certificates, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("K1CORE_DEVICE", raising=False)
