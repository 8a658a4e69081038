from tests.host.conftest import board, cli, shim, user

__all__ = ["board", "cli", "shim", "user"]
