import functools
import os
import subprocess
import tarfile

import pytest

from tests.host.installing import CHECKOUT


def run(command, folder, succeeds=True):
    """With nothing of the checkout or of its make in the environment."""
    own = ("PYTHONPATH", "MAKE", "MFLAGS", "K1CORE_GIVEN")
    environment = {name: x for name, x in os.environ.items() if not name.startswith(own)}
    environment |= {"K1CORE_CACHE": str(folder / "no tools"), "XDG_CONFIG_HOME": str(folder)}
    # The system's Python has none of the project's libraries.
    environment |= {"PATH": "/usr/bin"} if command.startswith("make ip") else {}
    options = {"cwd": folder, "env": environment, "input": "", "text": True, "timeout": 900}
    done = subprocess.run(["bash", "-ec", command], capture_output=True, **options)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def fresh_checkout(folder):
    for entry in CHECKOUT.iterdir():
        if entry.name not in ("build", ".git"):
            (folder / entry.name).symlink_to(entry)
    return folder


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    """Gives a kit that was unpacked from its archive, away from any checkout."""

    @functools.cache
    def unpacked(cores):
        made, folder = tmp_path_factory.mktemp("made"), tmp_path_factory.mktemp("kit")
        run(f"python -m board.kit {made} {cores}", CHECKOUT)
        with tarfile.open(*made.glob("*.tar.gz")) as archive:
            archive.extractall(folder, filter="data")
        return next(folder.iterdir())

    return unpacked
