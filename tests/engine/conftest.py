from tests.host.conftest import core

__all__ = ["core"]
