from tests.host.conftest import board, bus, cli, shim, user

__all__ = ["board", "bus", "cli", "shim", "user"]
