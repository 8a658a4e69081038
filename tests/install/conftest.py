from tests.host.conftest import board, cli, offline_pip, openssl, shim, user
from tests.log.conftest import core, k1core, one_core

__all__ = ["board", "cli", "core", "k1core", "offline_pip", "one_core", "openssl", "shim", "user"]
