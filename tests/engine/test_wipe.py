"""Once a command has ended and been cleared, only the slot holds anything of the key."""

import subprocess
from pathlib import Path

import pytest

from bluespec.regmap import COMMANDS


@pytest.fixture(scope="module")
def wipe(verilate):
    driver = Path(__file__).parents[2] / "host/driver"
    return verilate(
        "mkK1Core", Path(__file__).with_name("wipe.cpp"), "--savable", "-CFLAGS", f"-I{driver}"
    )


@pytest.mark.parametrize(
    ("command", "abort_after"),
    [
        *((command, 0) for command in ("PUBLIC_KEY", "SIGN", "SIGN_WITH_ENTROPY", "EXCHANGE")),
        # While hashing, then with products at each place in the pipeline.
        *(("SIGN", cycles) for cycles in (300, 333, *range(2000, 2080, 7))),
    ],
)
def test_state_is_the_same_for_two_keys(wipe, tmp_path, command, abort_after):
    def states(seed):
        files = [tmp_path / "kept", tmp_path / "erased"]
        subprocess.run(
            [wipe, *map(str, (seed, COMMANDS[command], abort_after)), *files], check=True
        )
        return [file.read_bytes() for file in files]

    (kept_1, erased_1), (kept_2, erased_2) = states(1), states(1000)
    assert erased_1 == erased_2
    # The dump does show secrets: the slot, and the wires that select it.
    assert 0 < sum(x != y for x, y in zip(kept_1, kept_2, strict=True)) <= 4 * 33
