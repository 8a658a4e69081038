"""The public vectors, from the folder that K1CORE_VECTORS names."""

import os
from pathlib import Path

import pytest


def read(name):
    if not (folder := os.environ.get("K1CORE_VECTORS")):
        pytest.skip("K1CORE_VECTORS does not name the public vectors")
    return Path(folder, name).read_text()
