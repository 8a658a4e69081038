"""What -o may replace, and the passphrase of an encrypted key."""

import codecs
import fcntl
import os
import pty
import termios
import threading
from pathlib import Path

import k1core
import pytest
from k1core._precious import require_replaceable

PUBKEY = "pubkey --key key.pem"
LOCKED = "pubkey --key locked.pem"


@pytest.fixture(autouse=True)
def files(openssl):
    openssl("ecparam -name secp256k1 -genkey -out key.pem")
    openssl("pkey -in key.pem -pubout -out pub.pem")
    openssl("req -x509 -key key.pem -subj /CN=a -out certificate")
    openssl("pkey -in key.pem -aes128 -passout pass:sesame -out locked.pem")
    Path("message").write_text("a message")


def is_kept(content):
    Path("file").write_bytes(content)
    try:
        require_replaceable("file")
    except k1core.InputError:
        return True
    return False


@pytest.mark.parametrize(
    "line",
    [
        "ec -in key.pem",
        "ec -in key.pem -outform DER",
        "ec -in key.pem -text -noout",
        "ecparam -name P-384 -genkey -outform DER",
        "pkcs8 -topk8 -in key.pem -passout pass:word",
        "pkcs8 -topk8 -in key.pem -passout pass:word -outform DER",
        "pkcs8 -topk8 -in key.pem -passout pass:word -outform DER -v1 PBE-SHA1-3DES",
        "pkcs12 -export -in certificate -inkey key.pem -passout pass:word",
        "genpkey -algorithm ed25519 -outform DER",
        "genpkey -algorithm rsa -pkeyopt bits:1024 -outform DER",
        "genrsa -traditional 1024",
        "rand -hex 32",
    ],
)
def test_keys_of_every_kind_are_recognised(openssl, line):
    key = openssl(line)
    assert is_kept(key)
    if key.isascii():
        assert is_kept(key.decode().encode("utf-16")) and is_kept(codecs.BOM_UTF8 + key)
    if key.startswith(b"-----"):
        assert is_kept(Path("certificate").read_bytes() * 500 + key)


def test_keys_of_other_tools_are_recognised():
    for content in (
        b"-----BEGIN OPENSSH PRIVATE KEY-----\n",
        b"-----BEGIN PGP PRIVATE KEY BLOCK-----\n",
        b'{"kty": "EC", "d": "AAAA"}',
        b"PuTTY-User-Key-File-3: ssh-ed25519\n",
        b"K" + b"w" * 51 + b"\n",
        b"xprv" + b"9" * 107,
        b"0x" + b"AB" * 32 + b"\r\n",
        bytes(range(200, 232)),
    ):
        assert is_kept(content), content


def test_what_the_commands_write_is_replaced_without_asking(cli):
    cli("log sign --key key.pem -o log --frame-size 3 message")
    for line in (
        *(f"{PUBKEY} --format {form}" for form in ("pem", "der", "hex")),
        "sign --key key.pem message",
        "log prove log 0",
        "bench --seconds 0",
        "ecdh --key key.pem --peer certificate",
        "ecdh --key key.pem --peer pub.pem",
    ):
        cli(f"{line} -o output")


@pytest.mark.parametrize(
    "line",
    [
        PUBKEY,
        "keygen",
        "sign --key key.pem message",
        "ecdh --key key.pem --peer pub.pem",
        "log prove log 0",
        "bench --seconds 0",
    ],
)
def test_only_force_replaces_a_private_key_or_a_log(cli, line):
    cli("log sign --key key.pem -o log --frame-size 3 message")
    Path("link").symlink_to("precious")
    for source, name in (("locked.pem", "precious"), ("log", "link")):
        content = Path(source).read_bytes()
        Path("precious").write_bytes(content)
        assert b"--force" in cli(f"{line} -o {name}", status=2).stderr
        assert Path("precious").read_bytes() == content
        cli(f"{line} -o {name} --force")
        assert Path("precious").read_bytes() != content


def test_not_even_force_replaces_an_input(cli):
    assert b"also an input" in cli(f"{PUBKEY} -o key.pem --force", status=2).stderr


def test_a_log_is_never_started_over_a_key(cli):
    before = Path("locked.pem").read_bytes()
    cli("log sign --key key.pem -o locked.pem --frame-size 3 message", status=2)
    assert Path("locked.pem").read_bytes() == before


@pytest.mark.parametrize("content", [b"sesame", b"sesame\nmore\n", codecs.BOM_UTF8 + b"sesame\r\n"])
def test_a_passphrase_from_a_file_or_a_descriptor(cli, content):
    Path("phrase").write_bytes(content)
    public = Path("pub.pem").read_bytes()
    assert cli(f"{LOCKED} --passphrase-file phrase").stdout == public
    assert cli(f"{LOCKED} --passphrase-fd 0", input=content).stdout == public


def test_the_message_may_follow_the_passphrase(cli):
    signed = cli("sign --key locked.pem --passphrase-fd 0 -", input=b"sesame\na message").stdout
    assert signed == cli("sign --key key.pem message").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", b"give --passphrase-file"),
        ("--passphrase-file message", b"passphrase is wrong"),
        ("--passphrase-file sesame", b"No such file"),
        ("--passphrase-file /dev/zero", b"at most 1,023 bytes"),
        ("--passphrase-fd 99", b"Bad file descriptor"),
        ("--passphrase-file message -o message", b"also an input"),
    ],
)
def test_a_passphrase_that_is_missing_or_wrong(cli, options, cause):
    errors = cli(f"{LOCKED} {options}", status=2, start_new_session=True).stderr
    assert cause in errors and b"sesame" not in errors


def test_a_terminal_is_asked_and_shows_no_passphrase(cli):
    screen, terminal = pty.openpty()
    shown = []

    def answer():
        shown.append(os.read(screen, 1000))
        os.write(screen, b"sesame\n")
        shown.append(os.read(screen, 1000))

    typist = threading.Thread(target=answer, daemon=True)
    typist.start()
    result = cli(
        "sign --key locked.pem -",
        input=b"a message",
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),
    )
    typist.join()
    assert shown == [b"Passphrase for locked.pem: ", b"\r\n"]
    assert result.stdout == cli("sign --key key.pem message").stdout
