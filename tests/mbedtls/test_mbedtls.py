"""Mbed TLS with the hooks, as `make mbedtls` builds it, against Mbed TLS without them."""

import itertools
import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from tests import reference
from tests.host.conftest import board, cli, openssl, shim
from tests.host.standin import designs
from tests.random.model import Model
from tests.reference import N, P, x_of, y_of
from tests.tls import peers

__all__ = ["board", "cli", "openssl", "shim"]

BUILT = Path(__file__).parents[2] / "build/mbedtls"
K1 = "secp256k1"
VERIFY_FAILED, INVALID_KEY, HARDWARE_FAILED, NO_ENTROPY = -0x4E00, -0x4C80, -0x70, -0x3C
DIGEST = bytes(range(32))


def text_of(value):
    if isinstance(value, bytes):
        return f"x{value.hex()}"
    return f"{value:x}" if isinstance(value, int) else value


def program(folder, *options):
    """Gives a function from requests to their answers."""
    path, source = folder / "application", Path(__file__).with_name("application.c")
    link = [f"@{BUILT}/cflags", source, *options, f"@{BUILT}/libs", "-o", path]
    subprocess.run(["cc", "-O1", *link], check=True)

    def ask(*requests):
        lines = "".join(" ".join(map(text_of, request)) + "\n" for request in requests)
        output = subprocess.check_output([path], input=lines, text=True, timeout=600)
        answers = [[int(word, 16) for word in line.split()] for line in output.splitlines()]
        assert len(answers) == len(requests)
        return answers

    ask.symbols = subprocess.check_output(["nm", path], text=True)
    return ask


@pytest.fixture(scope="session")
def hooked(tmp_path_factory):
    return program(tmp_path_factory.mktemp("hooked"))


@pytest.fixture(scope="session")
def software(tmp_path_factory):
    """Only two files of the library depend on the hooks, so only they are compiled again."""
    library, folder = (
        Path(os.environ["K1CORE_MBEDTLS"]) / "library",
        tmp_path_factory.mktemp("plain"),
    )
    hook = re.compile(r"MBEDTLS_ECD(SA|H)_\w+_ALT")
    files = {path.name for path in library.glob("*.[ch]") if hook.search(path.read_text())}
    assert files - {"version_features.c"} == {"ecdsa.c", "ecdh.c"}
    sources = [library / "ecdsa.c", library / "ecdh.c"]
    subprocess.run(
        ["cc", "-O1", f"-I{library.parent}/include", "-c", *sources], cwd=folder, check=True
    )
    plain = program(folder, "-DSOFTWARE", *folder.glob("*.o"))
    assert "k1core" not in plain.symbols
    return plain


def affine(public):
    return x_of(public), y_of(public), 1


def low(answer):
    code, r, s = answer
    return [code, r, min(s, N - s)]


def usage(public_keys=0, signatures=0, verifications=0, exchanges=0):
    """With no slot left in use."""
    return [0, public_keys, signatures, verifications, exchanges, 0]


def cases():
    choices = random.Random(8)
    keys = [1, 2, N - 1, 2**255, *(choices.randrange(1, N) for _ in range(12))]
    digests = [b"", b"\1", bytes(32), b"\xff" * 32, N.to_bytes(32), bytes(8) + b"\7" * 56]
    digests += [choices.randbytes(length) for length in (20, 28, 33, 48, 64, 100, 32, 32, 32, 32)]
    return list(zip(keys, digests, strict=True))


def test_signatures_are_those_of_software_with_a_low_s(hooked, software):
    requests = [("sign", K1, d, digest) for d, digest in cases()] + [("psa", 5, DIGEST)]
    *answers, used = hooked(*requests, ("usage",))
    theirs = software(*requests)
    assert answers == list(map(low, theirs)) != theirs
    assert used == usage(signatures=len(requests))


def test_verdicts_are_those_of_software(hooked, software):
    requests = []
    signatures = software(*(("sign", K1, d, digest) for d, digest in cases()))
    for (d, digest), (_, r, s) in zip(cases(), signatures, strict=True):
        start = ("verify", K1, *affine(reference.public_key(d)))
        requests += [(*start, digest, r, s), (*start, digest, r, N - s)]
        requests.append((*start, b"\5" + digest, r, s))
    wrong = [(0, s), (r, 0), (N, s), (r, N), (r, s + N), (r + 2**256, s), (-r, s), (r, -s)]
    requests += [(*start, digest, *pair) for pair in wrong]
    *answers, used = hooked(*requests, ("usage",))
    assert answers == software(*requests)
    assert answers == [[0], [0], [VERIFY_FAILED]] * len(cases()) + [[VERIFY_FAILED]] * len(wrong)
    assert used == usage(verifications=len(requests))


def test_keys_and_shared_secrets_are_those_of_software(hooked, software):
    peer = affine(reference.public_key(77))
    requests = [("ecdh", K1, d, *peer) for d, _ in cases()] + [
        ("keygen", K1),
        ("ephemeral", K1),
    ] * 4
    *answers, used = hooked(*requests, ("usage",))
    assert answers == software(*requests) and not any(code for code, *_ in answers)
    assert used == usage(public_keys=8, exchanges=len(cases()))


def test_bad_keys_get_the_codes_of_software(hooked, software):
    x, y, _ = affine(reference.lift(1))
    points = [(1, 1, 1), (x + P, y, 1), (x, y + 2**256, 1), (x, -y, 1), (x, y, 0), (x, y, 2)]
    requests = [("ecdh", K1, 5, *point) for point in points]
    requests.append(("ecdh", K1, 2**256 + 1, x, y, 1))
    for d in (0, N, -1):
        requests += [("sign", K1, d, DIGEST), ("ecdh", K1, d, x, y, 1)]
    requests.append(("verify", K1, 1, 1, 1, DIGEST, 1, 1))
    *answers, used = hooked(*requests, ("usage",))
    assert answers == software(*requests) == [[INVALID_KEY]] * len(requests)
    assert used == usage()


@pytest.mark.parametrize("curve", ["secp256r1", "secp384r1", "brainpoolP256r1", "secp224k1"])
def test_other_curves_keep_working_without_the_core(hooked, software, curve):
    ((_, d, x, y),) = software(("keygen", curve))
    ((_, r, s),) = software(("sign", curve, d, DIGEST))
    requests = [("keygen", curve), ("ephemeral", curve), ("ephemeral", "x25519")]
    requests += [("sign", curve, d, DIGEST), ("ecdh", curve, 9, x, y, 1)]
    requests += [("ecdh", "x25519", 2**254 + 8, 9, 0, 1)]
    requests += [("verify", curve, x, y, 1, DIGEST, r, s + wrong) for wrong in (0, 1)]
    *answers, used = hooked(*requests, ("usage",))
    assert answers == software(*requests) and used == usage()
    assert [code for code, *_ in answers] == [0] * 7 + [VERIFY_FAILED]


def test_without_a_core_secp256k1_fails_rather_than_use_software(hooked):
    generator = affine(reference.G)
    requests = [("sign", K1, 1, DIGEST), ("verify", K1, *generator, DIGEST, 1, 1), ("keygen", K1)]
    requests += [("ephemeral", K1), ("ecdh", K1, 1, *generator), ("keygen", "secp256r1")]
    assert [code for code, *_ in hooked(("detach",), *requests)] == [0, *[HARDWARE_FAILED] * 5, 0]


@pytest.mark.parametrize("curve", ["secp256r1", "secp384r1"])
@pytest.mark.parametrize("kind", ["sign", "der", "random"])
def test_other_curves_are_blinded_by_the_caller_s_generator(hooked, software, curve, kind):
    requests = [(kind, curve, 5, DIGEST), ("drawn",), ("break",), (kind, curve, 5, DIGEST)]
    _, (_, drawn), _, failure = answers = hooked(*requests)
    assert answers == software(*requests) and drawn > 0 and failure != [0]


def test_a_randomised_signature_is_random(hooked, software):
    request = ("random", K1, 5, DIGEST)
    *signatures, _, failure = hooked(request, request, ("sign", K1, 5, DIGEST), ("break",), request)
    assert len({r for _, r, _ in signatures}) == 3 and failure == [NO_ENTROPY]
    start = ("verify", K1, *affine(reference.public_key(5)), DIGEST)
    assert software(*((*start, r, s) for _, r, s in signatures)) == [[0]] * 3


def test_a_build_that_keeps_the_library_s_own_ecdsa_does_not_link(tmp_path):
    theirs = Path(os.environ["K1CORE_MBEDTLS"]) / "library/ecdsa.c"
    sources = [Path(__file__).with_name("application.c"), theirs]
    link = ["cc", f"@{BUILT}/cflags", *sources, f"@{BUILT}/libs", "-o", tmp_path / "program"]
    assert "multiple definition" in subprocess.run(link, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    "system",
    ["", "-U__unix__", "-U__unix__ -DMBEDTLS_THREADING_C -DMBEDTLS_THREADING_ALT"],
    ids=["Linux", "bare metal", "RTOS"],
)
def test_the_generator_alone_feeds_the_entropy_pool_for_any_number_of_threads(tmp_path, system):
    library, here = Path(os.environ["K1CORE_MBEDTLS"]) / "library", Path(__file__).parent
    hook = here.parents[1] / "host/mbedtls/k1core_mbedtls_random.c"
    options = [f"-I{library}", f"-I{here}", *system.split()]
    options += ["-DMBEDTLS_ENTROPY_HARDWARE_ALT", "-DMBEDTLS_NO_PLATFORM_ENTROPY"]
    sources = [here / "pool.c", hook, library / "entropy.c", library / "threading.c"]
    link = [f"@{BUILT}/cflags", *options, *sources, f"@{BUILT}/libs", "-o", tmp_path / "pool"]
    subprocess.run(["cc", *link], check=True)
    before, *reads, running, stopped = subprocess.check_output([tmp_path / "pool"]).split()
    assert list(map(int, (before, running, stopped))) == [NO_ENTROPY, 0, NO_ENTROPY]

    # In whatever order, they are the reads that one thread would have got.
    model, samples, expected = Model(), itertools.count(), []
    model.reseed(itertools.islice(samples, 1024), b"\1" + bytes(31))
    for number in range(1, len(reads) + 1):
        expected.append(model.read(32).hex().encode())
        if number % 2048 == 0:
            model.reseed(itertools.islice(samples, 512))
    assert sorted(reads) == sorted(expected) != []


def test_its_tls_client_meets_unmodified_openssl(hooked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    peers.make_certificates(peers.PLAIN)
    for trusted, accepted in (("authority.crt", True), ("stranger.crt", False)):
        with peers.server(peers.PLAIN, "server.key") as server:
            request = ("tls", str(server.port), trusted, "client.crt", "client.key")
            (code,), used = hooked(request, ("usage",))
        assert (code == 0) == accepted
        assert used == (usage(1, 1, 2, 1) if accepted else usage(verifications=1))


def test_on_a_board_the_example_signs_on_the_deployed_core_or_not_at_all(board, cli, openssl):
    openssl("ecparam -name secp256k1 -genkey -out key.pem")
    command = [BUILT / "sign", "key.pem", "key.pem"]
    assert b"no core is loaded" in subprocess.run(command, capture_output=True).stderr
    cli(f"deploy {designs.write(Path('design'))}")
    board.interrupts = 0
    subprocess.run(command, capture_output=True, check=True)
    assert board.interrupts > 0


@pytest.mark.parametrize("device", ["sim", "uio:/dev/uio0"])
def test_the_example_signs_on_the_device_that_is_named(openssl, request, monkeypatch, device):
    openssl("ecparam -name secp256k1 -genkey -out key.pem")
    Path("message").write_text("a reading")
    if device != "sim":
        request.getfixturevalue("board").start_design()
    monkeypatch.setenv("K1CORE_DEVICE", device)
    done = subprocess.run([BUILT / "sign", "key.pem", "message"], capture_output=True, check=True)
    assert re.fullmatch(rb"the core signed for [1-9]\d+ cycles\n", done.stderr)
    Path("signature").write_bytes(done.stdout)
    openssl("dgst -sha256 -prverify key.pem -signature signature message")
