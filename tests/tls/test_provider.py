"""Keys, signatures and key exchange through stock `openssl`, with and without the provider."""

import codecs
import hashlib
import os
import re
import subprocess
from pathlib import Path

import k1core
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from tests import p256, reference
from tests.host.registers import R
from tests.host.standin import designs
from tests.tls.peers import (
    BUILT,
    CORE,
    CURVES,
    K1,
    P256,
    PLAIN,
    curve_work,
    on_device,
    run,
    take_counters,
    work_by_curve,
    work_of,
)

KEYS = ["k1core:server.key", "server.key"]
ON_BOTH = pytest.mark.parametrize("curve", CURVES)
REFERENCES = {K1: reference, P256: p256}


@pytest.fixture(autouse=True)
def message(beside_certificates):
    Path("message").write_text("a reading")
    for name in ("server", "client"):
        run(PLAIN, f"pkey -in {name}.key -pubout -out {name}.pub")


def secret_of(name):
    return load_pem_private_key(Path(name).read_bytes(), None).private_numbers().private_value


@ON_BOTH
def test_its_keys_and_certificates_satisfy_plain_openssl(curve):
    run(PLAIN, "verify -check_ss_sig -CAfile authority.crt server.crt client.crt")
    assert "Key is valid" in run(PLAIN, "pkey -in server.key -check -noout")
    run(CORE, "req -new -key k1core:client.key -subj /CN=held -out held.csr")
    assert curve_work(curve) == [1, 1, 0, 0]
    run(CORE, "x509 -req -in held.csr -CA authority.crt -CAkey k1core:authority.key -out held.crt")
    assert curve_work(curve) == [1, 1, 2, 0]  # It verifies the request, and then its own work.
    run(PLAIN, "verify -CAfile authority.crt held.crt")
    run(CORE, f"genpkey -algorithm ec -pkeyopt group:{curve} -out new.key")
    assert curve_work(curve) == [1, 0, 0, 0]
    assert secret_of("new.key") != secret_of("server.key")


@pytest.mark.parametrize("digest", ["sha1", "sha256", "sha512", "sha3-256"])
@pytest.mark.parametrize("key", KEYS)
@ON_BOTH
def test_signatures_go_both_ways(curve, key, digest):
    verify = f"dgst -{digest} -verify server.pub -signature signature message"
    run(CORE, f"dgst -{digest} -sign {key} -out signature message")
    assert curve_work(curve)[1] == 1
    run(PLAIN, verify)
    run(PLAIN, f"dgst -{digest} -sign server.key -out signature message")
    run(CORE, verify)
    assert curve_work(curve) == [0, 0, 1, 0]


@ON_BOTH
def test_nonces_are_hedged_unless_rfc_6979_is_asked_for(curve):
    def sign(options=""):
        run(CORE, f"dgst -sha256 -sign server.key {options} -out signature message")
        return k1core.Signature.from_der(Path("signature").read_bytes())

    z = int.from_bytes(hashlib.sha256(b"a reading").digest())
    r, s, _ = REFERENCES[curve].sign(secret_of("server.key"), z)
    assert sign("-sigopt nonce-type:1") == k1core.Signature(r, s)
    assert len({r, sign().r, sign().r}) == 3


def test_secp256k1_refuses_rfc_6979_with_another_hash():
    line = "dgst -sha512 -sign server.key -sigopt nonce-type:1 message"
    assert "need SHA-256" in run(CORE, line, succeeds=False)


@pytest.mark.parametrize("curve", [P256])
def test_p256_signs_repeatably_on_the_core_with_another_hash(curve):
    run(CORE, "dgst -sha512 -sign server.key -sigopt nonce-type:1 -out signature message")
    assert curve_work(curve) == [0, 1, 0, 0]
    z = int.from_bytes(hashlib.sha512(b"a reading").digest()[:32])
    r, s, _ = p256.sign(secret_of("server.key"), z)
    assert Path("signature").read_bytes() == k1core.Signature(r, s).to_der()


@ON_BOTH
def test_verdicts_are_those_of_plain_openssl(curve):
    order = REFERENCES[curve].N
    run(PLAIN, "dgst -sha256 -sign server.key -out signature message")
    der = Path("signature").read_bytes()
    r, s, _ = vars(k1core.Signature.from_der(der)).values()
    pairs = [(r, order - s), (r, s + 1), (0, s), (r, s + order), (r + 2**256, s)]
    forms = [k1core.Signature(*pair).to_der() for pair in pairs]
    forms += [der[:-1], b"\x30\x81" + der[1:], b"\x30\x06\x02\x01\xff\x02\x01\x01"]
    for number, form in enumerate(forms):
        Path("signature").write_bytes(form)
        for setting in (PLAIN, CORE):
            line = "dgst -sha256 -verify server.pub -signature signature message"
            run(setting, line, succeeds=number == 0)


KDF = "-pkeyopt kdf-type:X963KDF -pkeyopt kdf-digest:sha256 -pkeyopt kdf-outlen:48"


@pytest.mark.parametrize("options", ["", KDF, f"{KDF} -pkeyopt kdf-ukm:context"])
@pytest.mark.parametrize("key", KEYS)
@ON_BOTH
def test_shared_secrets_are_those_of_plain_openssl(curve, key, options):
    run(PLAIN, "ec -in client.key -pubout -conv_form compressed -out client.pub")
    run(CORE, f"pkeyutl -derive -inkey {key} -peerkey client.pub {options} -out ours")
    assert curve_work(curve)[3] == 1
    run(PLAIN, f"pkeyutl -derive -inkey client.key -peerkey server.pub {options} -out theirs")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()


@pytest.mark.parametrize(("group", "cores"), [(P256, [K1]), (K1, [P256]), ("P-384", CURVES)])
def test_other_curves_work_and_never_open_the_device(group, cores):
    absent = on_device("none", cores)
    run(absent, f"req -x509 -newkey ec -pkeyopt group:{group} -noenc -keyout a -out c -subj /CN=a")
    run(absent, f"genpkey -algorithm ec -pkeyopt group:{group} -out b")
    run(absent, "pkey -in b -pubout -out b.pub")
    for setting, name in ((absent, "ours"), (PLAIN, "theirs")):
        run(setting, "verify -check_ss_sig -CAfile c c")
        run(setting, f"pkeyutl -derive -inkey a -peerkey b.pub -out {name}")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    run(CORE, "pkeyutl -derive -inkey k1core:server.key -peerkey b.pub", succeeds=group == K1)


@pytest.mark.parametrize(("curve", "device"), [(P256, "sim:bluespec"), (K1, "sim:p256")])
def test_a_curve_that_the_device_lacks_stays_with_openssl_and_cannot_be_held(curve, device):
    lacking = on_device(device)
    run(lacking, "dgst -sha256 -sign server.key -out signature message")
    run(lacking, "dgst -sha256 -verify server.pub -signature signature message")
    output = run(lacking, "dgst -sha256 -sign k1core:server.key message", succeeds=False)
    assert f"{device} has no core for {curve}; CORE=" in output
    assert not Path("counters").exists()


def test_one_program_uses_both_cores():
    issuer = "-CA authority.crt -CAkey k1core:authority.key"
    line = f"req -x509 -newkey ec -pkeyopt group:P-256 -noenc -keyout a -subj /CN=a {issuer} -out c"
    run(CORE, line)
    run(PLAIN, "verify -CAfile authority.crt c")
    counters = take_counters()
    assert work_by_curve(counters) == {K1: [1, 1, 0, 0], P256: [1, 0, 0, 0]}
    assert work_of(counters) == [2, 1, 0, 0] and counters["slots"] == 8


def test_an_unknown_curve_in_the_configuration_stops_openssl():
    output = run(on_device("sim", ["P-255"]), "dgst -sign server.key message", succeeds=False)
    assert "names one for which there is no core" in output


@pytest.mark.parametrize(
    "line",
    [
        "genpkey -algorithm ec -pkeyopt group:CURVE",
        "dgst -sha256 -sign server.key message",
        "dgst -sha256 -sign k1core:server.key message",
        "verify -CAfile authority.crt server.crt",
        "pkeyutl -derive -inkey server.key -peerkey client.pub",
    ],
)
@ON_BOTH
def test_without_its_device_it_fails_rather_than_use_software(curve, line):
    line = line.replace("CURVE", curve)
    assert "unknown device 'none'" in run(on_device("none"), line, succeeds=False)


def test_a_device_that_fails_gives_an_error_and_no_verdict(board):
    run(PLAIN, "dgst -sha256 -sign server.key -out signature message")
    line = "dgst -sha256 -verify server.pub -signature signature message"
    outputs = [run(on_device("uio:/dev/uio0"), line, succeeds=False)]
    board.start_design()
    board.on_access = lambda _, offset, value: value | 0xFF00 * (offset == R.REG_STATUS)
    outputs.append(run(on_device("uio:/dev/uio0"), line, succeeds=False))
    for output in outputs:
        assert "Error verifying data" in output and "Verification failure" not in output
    assert "Verification failure" in run(CORE, line.replace("sha256", "sha1"), succeeds=False)


@ON_BOTH
def test_a_held_key_gives_only_its_public_half(curve):
    assert run(CORE, "pkey -in k1core:server.key -pubout") == Path("server.pub").read_text()
    assert "Key is valid" in run(CORE, "pkey -in k1core:server.key -check -noout")
    assert "PRIVATE" not in run(CORE, "pkey -in k1core:server.key", succeeds=False)
    public_text = run(PLAIN, "pkey -in server.key -text_pub -noout")
    described = run(CORE, "pkey -in k1core:server.key -text -noout")
    assert described == f"Private-Key: (256 bit, held in k1core)\n{public_text}"


def test_a_held_key_needs_no_configuration():
    loading = ["-provider-path", str(BUILT), "-provider", "default", "-provider", "k1core"]
    signing = ["-sign", "k1core:server.key", "-out", "signature", "message"]
    run(CORE | PLAIN, ["dgst", "-sha256", *loading, *signing])
    assert curve_work() == [1, 1, 0, 0]
    run(PLAIN, "dgst -sha256 -verify server.pub -signature signature message")


def test_key_files_as_people_save_them_are_held():
    pem = Path("server.key").read_bytes()
    Path("windows").write_bytes(codecs.BOM_UTF8 + pem.replace(b"\n", b"\r\n"))
    Path("bundle").write_bytes(b"notes\n" + Path("server.crt").read_bytes() + pem)
    run(PLAIN, "ecparam -name secp256k1 -out both")
    Path("both").write_text(Path("both").read_text() + pem.decode())
    run(PLAIN, "ec -in server.key -outform der -out der")
    run(PLAIN, "pkey -in server.key -aes128 -passout file:message -out locked")
    for name in ("windows", "bundle", "both", "der", "locked -passin file:message"):
        assert run(CORE, f"pkey -pubout -in k1core:{name}") == Path("server.pub").read_text()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("none", "No such file"),
        ("server.pub", "holds no private key"),
        ("message", "holds no private key"),
        ("other", "neither for RSA nor on B-233 or a named curve of prime order"),
        ("/dev/zero", "the limit is 64 KiB"),
    ],
)
def test_a_file_that_cannot_be_held_is_explained(name, cause):
    run(PLAIN, "genpkey -algorithm ec -pkeyopt group:sect163k1 -out other")
    assert cause in run(CORE, f"pkey -pubout -in k1core:{name}", succeeds=False)


@pytest.mark.parametrize(("curve", "device"), [(K1, "sim"), (K1, "uio:/dev/uio0"), (P256, "sim")])
def test_slots_are_shared_among_keys_threads_and_children(request, tmp_path, curve, device):
    source = Path(__file__).with_name("slots.c")
    subprocess.run(["cc", "-pthread", source, "-lcrypto", "-o", "slots"], check=True)
    if device != "sim":
        request.getfixturevalue("board").start_design()
    output = run(on_device(device), [tmp_path / "slots", *KEYS])
    assert "no slot is free to hold the key" in output and "loaded before a fork" in output
    assert curve_work(curve)[1] == 8


@pytest.mark.parametrize("device", ["sim:bluespec,bluespec", "uio:/dev/uio0,mem:0x43c01000"])
def test_held_and_borrowed_keys_spread_over_two_cores(request, tmp_path, device):
    source = Path(__file__).with_name("slots.c")
    subprocess.run(["cc", "-pthread", source, "-lcrypto", "-o", "slots"], check=True)
    if not device.startswith("sim"):
        board = request.getfixturevalue("board")
        board.make_further = [board.make_core]
        board.start_design()
    run(on_device(device), [tmp_path / "slots", *KEYS])
    counters = take_counters()
    first, second = counters["cores"][K1]
    assert counters["sign"]["commands"] == 8 and counters["slots"] == 8
    # Each core loads and erases four held keys. The rest is the work.
    assert min(first, second) - 8 > (first + second - 16) / 4


def test_a_board_gets_no_simulator(cli):
    assert b"Its curves are unknown" in cli("provider --device mem:0x43c00000 installed").stderr
    assert sorted(path.name for path in Path("installed").iterdir()) == ["k1core.cnf", "k1core.so"]
    configuration = Path("installed/k1core.cnf")
    setting, line = {"OPENSSL_CONF": str(configuration)}, "dgst -sha256 -sign server.key message"
    configuration.write_text(configuration.read_text().replace("mem:0x43c00000", "sim"))
    output = run(setting | {"K1CORE_DEVICE": "none"}, line, succeeds=False)
    assert "the simulated core cannot be loaded" in output


def test_the_configuration_always_fixes_the_device(board, cli, monkeypatch):
    def fixed():
        cli("provider installed")
        return re.findall(r"^device = (.*)", Path("installed/k1core.cnf").read_text(), re.M)

    assert b"no core is loaded" in cli("provider installed", status=3).stderr
    assert b"unknown device" in cli("provider --device other installed", status=2).stderr
    cli(f"deploy {designs.write(Path('design'))}")
    assert fixed() == ['"uio:/dev/uio0"']
    monkeypatch.setenv("K1CORE_DEVICE", "mem:0x43c00000")
    assert fixed() == ['"mem:0x43c00000"']


@pytest.mark.parametrize("curve", [P256])
def test_p256_never_touches_a_board_that_has_only_secp256k1(board, cli, tmp_path, curve):
    cli(f"deploy {designs.write(Path('design'))}")
    cli("provider installed")
    board.accesses = 0
    setting = {"OPENSSL_CONF": str(tmp_path / "installed/k1core.cnf")}
    run(setting, "dgst -sha256 -sign server.key -out signature message")
    run(setting, "dgst -sha256 -verify server.pub -signature signature message")
    assert board.accesses == 0
    run(setting, f"genpkey -algorithm ec -pkeyopt group:{K1}")
    assert board.accesses > 0


@pytest.mark.parametrize("damage", [Path.unlink, lambda module: module.write_text("no library")])
def test_without_its_module_nothing_signs_in_software(cli, tmp_path, damage):
    """The command stops at a fault in its configuration, and other programs go on."""
    cli("provider installed")
    source = Path(__file__).with_name("contexts.c")
    subprocess.run(["cc", "-pthread", source, "-lcrypto", "-o", "contexts"], check=True)
    setting = {"OPENSSL_CONF": str(tmp_path / "installed/k1core.cnf")}
    lines = ["dgst -sha256 -sign server.key message", [tmp_path / "contexts"]]
    for line in lines:
        run(setting, line)
    damage(Path("installed/k1core.so"))
    assert "k1core.so" in run(setting, lines[0], succeeds=False)
    run(setting, lines[1], succeeds=False)
    cli("provider installed", env=os.environ | setting)
    run(setting, lines[0])
