import tarfile

import pytest

from extracted import checks
from extracted.fiat import release
from extracted.fiat.rust_to_c import translate


@pytest.fixture(scope="module")
def generated():
    """Stands in for a generator run: the release's files, each under another prefix."""
    with tarfile.open(release.fetch_crate()) as archive:
        return {
            f"{short}{word}": translate(
                archive.extractfile(f"{release.RELEASE}/src/secp256k1_{stem}_{word}.rs")
                .read()
                .decode(),
                "a test",
            ).replace(f"fiat_secp256k1_{stem}_", f"mine_{short}_")
            for short, stem in (("p", "montgomery"), ("n", "montgomery_scalar"), ("d", "dettman"))
            for word in (32, 64)
        }


@pytest.fixture
def extract(tmp_path, capsys):
    """Runs the extraction on a folder with these files, and gives what it printed."""

    def run(files):
        folder = tmp_path / "my C"
        folder.mkdir(exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        checks.extract(tmp_path / "out", str(folder))
        return capsys.readouterr().out

    return run
