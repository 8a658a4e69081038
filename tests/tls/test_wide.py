"""RSA and other curves on the wide core, through stock `openssl` with and without the provider."""

import re
import shutil
from pathlib import Path

import k1core
import pytest
from asn1crypto.keys import RSAPrivateKey

from tests import reference
from tests.host.standin.board import Signer
from tests.tls import peers
from tests.tls.peers import CORE, CURVES, K1, PLAIN, RSA, WIDE, curve_work, on_device, run

P384 = "P-384"
KEYS = ["k1core:short.key", "short.key"]
OAEP = "-pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha256 -pkeyopt rsa_oaep_label:abcd"
VERIFY = "dgst -sha256 -verify short.pub -signature signature message"


def make_key(name, options):
    run(PLAIN, f"genpkey -algorithm {options} -out {name}.key")
    run(PLAIN, f"pkey -in {name}.key -pubout -out {name}.pub")


@pytest.fixture(autouse=True)
def files(beside_certificates):
    """The shortest RSA key is the quickest to simulate."""
    Path("message").write_text("a reading")
    make_key("short", "rsa -pkeyopt bits:1024")


def same(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()


@pytest.mark.parametrize(("curve", "public_keys"), [(RSA, 0), (P384, 1)])
def test_tls_1_3_with_a_certificate_served_from_the_core(curve, public_keys):
    curl = [Path(shutil.which("curl")), "--cacert", "authority.crt"]
    with peers.web_server(CORE, "k1core:server.key") as server:
        page = run(PLAIN | {"no_proxy": "localhost"}, [*curl, f"https://localhost:{server.port}"])
    assert "New, TLSv1.3, Cipher is" in page
    counters = peers.take_counters()
    assert peers.work_by_curve(counters) == {WIDE: [public_keys, 1, 0, 0]}
    assert counters["sign"]["cycles"] > 400_000


@pytest.mark.parametrize(
    ("curve", "options", "work"),
    [(RSA, "-tls1_3", [0, 1, 3, 0]), (P384, "-tls1_3 -groups P-384", [1, 1, 3, 1])],
)
def test_a_client_on_the_core(curve, options, work):
    tls = f"{options} -verify_return_error"
    with peers.server(PLAIN, "server.key", tls=tls) as server:
        output = peers.client(CORE, server.port, "client.key", tls=tls)
    assert "gnidaer" in output and "TLSv1.3" in output
    assert curve_work(WIDE) == work


@pytest.mark.parametrize("curve", [RSA])
def test_the_key_exchange_of_tls_1_2_with_a_held_key(curve):
    tls = "-tls1_2 -cipher AES128-GCM-SHA256 -verify_return_error"
    with peers.server(CORE, "k1core:server.key", tls=tls) as server:
        assert "gnidaer" in peers.client(PLAIN, server.port, "client.key", tls=tls)
    assert peers.take_counters()["decrypt"]["commands"] == 1


@pytest.mark.parametrize("key", KEYS)
def test_a_pkcs1_signature_is_that_of_stock(key):
    run(CORE, f"dgst -sha256 -sign {key} -out ours message")
    assert curve_work(WIDE) == [0, 1, 0, 0]
    run(PLAIN, "dgst -sha256 -sign short.key -out signature message")
    assert same("ours", "signature")


@pytest.mark.parametrize("options", ["", "-sigopt rsa_padding_mode:pss -sigopt rsa_mgf1_md:sha1"])
def test_rsa_signatures_go_both_ways(options):
    verify = f"dgst -sha384 {options} -verify short.pub -signature signature"
    for signer, verifier, work in ((CORE, PLAIN, [0, 1, 0, 0]), (PLAIN, CORE, [0, 0, 1, 0])):
        run(signer, f"dgst -sha384 {options} -sign short.key -out signature message")
        run(verifier, f"{verify} message")
        assert curve_work(WIDE) == work
    assert "Verification failure" in run(CORE, f"{verify} short.pub", succeeds=False)


@pytest.mark.parametrize("key", KEYS)
def test_oaep(key):
    run(CORE, f"pkeyutl -encrypt -pubin -inkey short.pub {OAEP} -in message -out secret")
    assert run(CORE, f"pkeyutl -decrypt -inkey {key} {OAEP} -in secret") == "a reading"
    assert peers.take_counters()["decrypt"]["commands"] == 1
    run(CORE, f"pkeyutl -decrypt -inkey {key} {OAEP}ef -in secret", succeeds=False)


def test_a_wrong_pkcs1_padding_stays_hidden():
    Path("secret").write_bytes(bytes(range(128)))
    for setting, name in ((CORE, "ours"), (PLAIN, "theirs")):
        run(setting, f"pkeyutl -decrypt -inkey short.key -in secret -out {name}")
    assert same("ours", "theirs") and peers.take_counters()["decrypt"]["commands"] == 1
    refusal = run(CORE, "pkeyutl -decrypt -inkey k1core:short.key -in secret", succeeds=False)
    assert "use OAEP" in refusal


def test_a_held_rsa_key_gives_only_its_public_half():
    described = run(CORE, "pkey -in k1core:short.key -check -pubout -text_pub")
    assert described == run(PLAIN, "pkey -in short.key -check -pubout -text_pub")
    assert "PRIVATE" not in run(CORE, "pkey -in k1core:short.key", succeeds=False)


@pytest.mark.parametrize(
    "line",
    [
        "pkey -in short.key -text",
        "pkey -in short.key -check -outform DER",
        "rsa -in short.key -RSAPublicKey_out -modulus",
        "pkeyutl -sign -inkey short.key -pkeyopt rsa_padding_mode:x931 -rawin -in message",
        "pkeyutl -verifyrecover -pubin -inkey short.pub -in signature",
        "pkeyutl -decap -inkey short.key -kemop RSASVE -in signature",
        "req -new -key short.key -subj /CN=a",
    ],
)
def test_the_output_is_that_of_stock(line):
    run(PLAIN, "dgst -sha256 -sign short.key -out signature message")
    assert run(CORE, line) == run(PLAIN, line)


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ("rsa -pkeyopt bits:512", "must have 1024 to 4096 bits"),
        ("rsa -pkeyopt bits:1024 -pkeyopt primes:3", "only RSA keys of two primes"),
        ("rsa-pss -pkeyopt bits:1024", "neither for RSA nor"),
        ("ec -pkeyopt group:secp128r2", "a named curve of prime order"),
    ],
)
def test_a_key_that_suits_no_core_stays_with_openssl(options, refusal):
    make_key("short", options)
    run(CORE, "dgst -sha256 -sign short.key -out signature message")
    run(PLAIN, VERIFY)
    assert refusal in run(CORE, "dgst -sign k1core:short.key message", succeeds=False)
    assert not re.search('"commands":[1-9]', "".join(map(Path.read_text, Path().glob("counters"))))


def test_an_inconsistent_key_signs_nothing():
    run(PLAIN, "rsa -in short.key -traditional -outform DER -out short.der")
    numbers = RSAPrivateKey.load(Path("short.der").read_bytes())
    numbers["exponent1"] = numbers["exponent1"].native ^ 2
    Path("short.der").write_bytes(numbers.dump())
    assert "is inconsistent" in run(CORE, "dgst -sign short.der message", succeeds=False)


@pytest.mark.parametrize("options", ["rsa -pkeyopt bits:1024", "ec -pkeyopt group:P-384"])
def test_only_a_device_without_the_core_leaves_its_work_to_openssl(options):
    make_key("short", options)
    for cores in (CURVES, [*CURVES, WIDE]):
        lacking = on_device("sim:bluespec", cores)
        run(lacking, "dgst -sha256 -sign short.key -out signature message")
        run(lacking, VERIFY)
        assert "CORE=wide" in run(lacking, "dgst -sign k1core:short.key message", succeeds=False)
    assert not Path("counters").exists()
    absent = on_device("none", [WIDE])
    assert "unknown device" in run(absent, "dgst -sign short.key message", succeeds=False)
    output = run(absent, VERIFY, succeeds=False)
    assert "Error verifying data" in output and "Verification failure" not in output


@pytest.mark.parametrize("group", ["secp160r1", "brainpoolP256r1", "P-521"])
def test_every_operation_on_another_curve(group):
    run(CORE, f"genpkey -algorithm ec -pkeyopt group:{group} -out short.key")
    assert curve_work(WIDE) == [1, 0, 0, 0]
    run(PLAIN, "pkey -in short.key -check -pubout -out checked")
    run(PLAIN, "pkey -in short.key -pubout -out short.pub")
    make_key("peer", f"ec -pkeyopt group:{group}")
    for line, work in [
        ("dgst -sha256 -sign short.key -sigopt nonce-type:1 -out {} message", [0, 1, 0, 0]),
        ("pkeyutl -derive -inkey short.key -peerkey peer.pub -out {}", [0, 0, 0, 1]),
    ]:
        run(CORE, line.format("ours"))
        run(PLAIN, line.format("theirs"))
        assert same("ours", "theirs") and curve_work(WIDE) == work
    run(PLAIN, "dgst -sha512 -sign short.key -out signature message")
    run(CORE, VERIFY.replace("sha256", "sha512"))
    assert curve_work(WIDE) == [0, 0, 1, 0]


def test_a_held_rsa_key_signs_on_each_of_two_cores():
    Path("requests").write_text("")
    for name in ("first", "second"):
        run(PLAIN, f"req -new -key short.key -subj /CN={name} -out {name}.csr")
    Path("ca.cnf").write_text(
        "[ca]\ndefault_ca=own\n[own]\ndatabase=requests\nnew_certs_dir=.\nrand_serial=yes\n"
        "serial=serial\ndefault_md=sha256\ndefault_days=1\npolicy=any\n[any]\nCN=supplied\n"
    )
    authority = "-addext basicConstraints=critical,CA:true"
    run(PLAIN, f"req -x509 -key short.key -subj /CN=issuer -out issuer.crt {authority}")
    line = "ca -batch -config ca.cnf -cert issuer.crt -keyfile k1core:short.key"
    run(on_device("sim:wide,wide", [WIDE]), f"{line} -infiles first.csr second.csr")
    counters = peers.take_counters()
    assert counters["sign"]["commands"] == 2 and min(counters["cores"][WIDE]) > 2
    issued = " ".join(map(str, Path().glob("*.pem")))
    assert run(PLAIN, f"verify -CAfile issuer.crt {issued}").count(": OK") == 2


def test_a_held_key_on_another_curve_tells_its_size():
    make_key("short", "ec -pkeyopt group:secp112r1")
    assert "(112 bit, held in k1core)" in run(CORE, "pkey -in k1core:short.key -text -noout")


@pytest.mark.parametrize("curve", [K1])
def test_the_wide_core_stands_in_for_a_curves_own(curve):
    public = reference.public_key(1).hex()
    Path("key.cnf").write_text(
        "asn1=SEQUENCE:key\n[key]\nversion=INT:1\n"
        f"secret=FORMAT:HEX,OCT:{1:064x}\ncurve=EXP:0,OID:secp256k1\n"
        f"public=EXP:1,FORMAT:HEX,BITSTR:{public}\n"
    )
    run(PLAIN, "asn1parse -genconf key.cnf -out one.der")
    line = "pkeyutl -sign -inkey one.der -pkeyopt digest:sha256 -pkeyopt nonce-type:1 -in digest"

    def sign(setting, z):
        Path("digest").write_bytes(z.to_bytes(32))
        run(setting, f"{line} -out signature")
        return k1core.Signature.from_der(Path("signature").read_bytes())

    high = next(z for z in range(1, 99) if sign(PLAIN, z).s > reference.N // 2)
    r, s, _ = reference.sign(1, high)
    assert sign(on_device("sim:wide", [K1, WIDE]), high) == k1core.Signature(r, s)
    assert curve_work(WIDE) == [0, 1, 0, 0]


def test_a_board_with_the_wide_core(board, cli):
    run(PLAIN, "dgst -sha256 -sign short.key -out signature message")
    board.make_core = lambda: Signer(WIDE)
    board.start_design()
    cli("provider --device uio:/dev/uio0 installed")
    assert "\ncurves = wide\n" in Path("installed/k1core.cnf").read_text()
    run(CORE | {"OPENSSL_CONF": str(Path("installed/k1core.cnf").absolute())}, VERIFY)
    assert curve_work(WIDE) == [0, 0, 1, 0]
