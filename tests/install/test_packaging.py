"""pip installs a working command from a wheel and from a git URL, with no network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from k1core import _native
from k1core._curves import P256

from tests.host.installing import copy_package
from tests.host.standin import designs


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def install(requirement, target):
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", "install", *options, "--target", target, requirement)
    return target


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Each route's folder. They come from a copy of the working tree, which is then deleted."""
    base = tmp_path_factory.mktemp("packaging")
    source = copy_package(base / "source")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Test")

    # By way of the source distribution, so that it is tested too.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", base / "dist", source)
    (wheel,) = (base / "dist").glob("*.whl")
    routes = {
        "wheel": install(wheel, base / "from wheel"),
        "git": install(f"git+{source.as_uri()}", base / "from git"),
    }
    shutil.rmtree(source)
    return routes


def k1core(site, cache, *arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if "K1CORE" not in name}
    environment |= {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(cache), **variables}
    command = [sys.executable, site / "bin/k1core", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_both_routes_sign_outside_the_checkout(installed, openssl, tmp_path):
    openssl("ecparam -name secp256k1 -genkey -out key.pem")
    Path("message").write_text("packaged")
    compiled = []
    for route, site in installed.items():
        result = k1core(site, tmp_path / "a cache", "sign", "--key=key.pem", "-o", route, "message")
        assert result.returncode == 0, result.stderr
        openssl(f"dgst -sha256 -prverify key.pem -signature {route} message")
        assert (site / "k1core/py.typed").exists()
        compiled.append("compiling" in result.stderr)
    signing = ["log", "sign", "--key=key.pem", "-o", "log", "--frame-size=4", "message"]
    assert k1core(site, tmp_path / "a cache", *signing).stdout.startswith("signed: 2 frames")
    # The cache goes by content, so the second route has installed the very same sources.
    assert compiled == [True, False]


def test_the_wheel_has_the_verilog_of_each_core(installed, tmp_path):
    """The cache goes by content, so it has the checkout's simulator only for the same sources."""
    cache = str(_native.simulator_library(P256).parent)
    arguments = "selftest", "--device=sim:p256"
    result = k1core(installed["wheel"], tmp_path, *arguments, K1CORE_NATIVE_CACHE=cache)
    assert (result.stdout, result.stderr) == ("self test passed\n", "")


def test_the_wheel_has_the_sources_of_the_provider(installed, tmp_path):
    result = k1core(installed["wheel"], tmp_path, "provider", "--device=uio:/dev/uio0", tmp_path)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "k1core.so").exists()


@pytest.mark.parametrize(
    ("tools", "cause"), [([], "C++ compiler"), (["c++"], "apt install verilator")]
)
def test_a_missing_tool_is_named(installed, tmp_path, tools, cause):
    for tool in tools:
        (tmp_path / tool).symlink_to(shutil.which(tool))
    result = k1core(installed["wheel"], tmp_path, "info", PATH=str(tmp_path), CXX="")
    assert result.returncode == 3
    assert cause in result.stderr


def test_a_board_needs_only_a_c_compiler(installed, board, tmp_path):
    for tool in ("cc", "as", "ld"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    site, bare = installed["wheel"], {"PATH": str(tmp_path), "K1CORE_SYSROOT": str(board.root)}
    result = k1core(site, tmp_path, "deploy", designs.write(tmp_path / "signer"), **bare)
    assert result.returncode == 0, result.stderr
    # Only a driver that has compiled can tell that this is the wrong core.
    result = k1core(site, tmp_path, "deploy", designs.write(tmp_path / "hls", core="hls"), **bare)
    assert "not the HLS field core" in result.stderr


def test_an_unusable_cache_is_named(installed, tmp_path):
    (tmp_path / "file").touch()
    result = k1core(installed["wheel"], tmp_path / "file", "info")
    assert result.returncode == 3
    assert "K1CORE_NATIVE_CACHE" in result.stderr
