from tests.host.conftest import board, cli, offline_pip, openssl, shim, user
from tests.log.conftest import k1core

__all__ = ["board", "cli", "k1core", "offline_pip", "openssl", "shim", "user"]
