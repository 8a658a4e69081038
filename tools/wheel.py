"""Build the package for a board into FOLDER: compiled for armv7l, with the wheels it needs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import click
from k1core import _native

# Ubuntu 22.04's, which PYNQ's images have.
GLIBC = (2, 35)
# Not manylinux, which would forbid the provider its use of the board's own libcrypto.
PLATFORM = "linux_armv7l"
LIBRARIES = {
    "driver": _native.driver_library,
    "linux": _native.linux_library,
    "field": _native.field_library,
    "isolated": _native.isolated_library,
    "log": _native.log_library,
    "provider": _native.provider_library,
    "pkcs11": _native.pkcs11_library,
}


def cross_compiler() -> list[str]:
    """tools/toolchain/run.sh names the root."""
    root = Path(os.environ["K1CORE_STOCK"], "armhf")
    target = ["--target=armv7a-linux-gnueabihf", "-mfpu=vfpv3-d16", f"--sysroot={root}"]
    return ["clang", *target, "-fuse-ld=lld"]


def _module(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True, stdout=subprocess.DEVNULL)


def _require_old_glibc(library: Path) -> None:
    listing = subprocess.check_output(["llvm-readelf", "--version-info", library], text=True)
    for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", listing):
        if (int(major), int(minor)) > GLIBC:
            raise click.ClickException(f"{library.name} needs glibc {major}.{minor}")


def _add_libraries(package: Path, cache: Path) -> None:
    os.environ.update(CC=shlex.join(cross_compiler()), K1CORE_NATIVE_CACHE=str(cache))
    (package / _native.COMPILED).mkdir()
    for name, build in LIBRARIES.items():
        _require_old_glibc(library := build())
        shutil.copy(library, package / _native.COMPILED / f"{name}.so")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
def main(folder: Path) -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    with tempfile.TemporaryDirectory() as name:
        work, made = Path(name), Path(name, "made")
        _module("build", "--wheel", "--no-isolation", "--outdir", work, ".")
        _module("wheel", "unpack", "--dest", work / "unpacked", *work.glob("*.whl"))
        (unpacked,) = (work / "unpacked").iterdir()
        _add_libraries(unpacked / "k1core", work / "cache")
        made.mkdir()
        _module("wheel", "pack", "--dest-dir", made, unpacked)
        _module("wheel", "tags", "--remove", f"--platform-tag={PLATFORM}", *made.glob("*.whl"))
        cached = Path(os.environ["K1CORE_STOCK"], "wheels")
        stock = ["--no-index", f"--find-links={cached}", "--only-binary=:all:"]
        stock += ["--python-version=3.10", f"--platform={PLATFORM}"]
        _module("pip", "download", *stock, "--dest", made, *project["dependencies"])
        for old in folder.glob("*.whl"):
            old.unlink()
        shutil.copytree(made, folder, dirs_exist_ok=True)
    print(*sorted(folder.glob("*.whl")), sep="\n")


if __name__ == "__main__":
    main()
