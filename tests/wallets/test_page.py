"""docs/wallets.md, run as printed. Each chain's library then judges the result from its bytes."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import k1core
import pytest
from embit import ec
from embit.transaction import Transaction
from eth_account import Account
from eth_account.typed_transactions import TypedTransaction
from hexbytes import HexBytes

from tests import reference

PAGE = Path(__file__).parents[2] / "docs/wallets.md"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, python = tmp_path_factory.mktemp("wallet"), shlex.quote(sys.executable)
    commands = f'python() {{ {python} "$@"; }}; k1core() {{ python -m k1core "$@"; }}\n'
    commands += "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.S))
    path = [str(Path(k1core.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(path), "K1CORE_DEVICE": "sim"}
    said = subprocess.check_output(["bash", "-ec", commands], cwd=folder, env=environment)
    assert said == b"valid\n"
    return folder


@pytest.fixture
def secret(folder):
    return bytes(k1core.read_private_key(folder / "wallet.pem"))


def test_ethereum_recovers_the_sender_and_would_have_signed_alike(folder, secret):
    raw = HexBytes((folder / "payment.hex").read_text().strip())
    assert Account.recover_transaction(raw) == Account.from_key(secret).address
    fields = TypedTransaction.from_bytes(raw).as_dict()
    unsigned = {name: value for name, value in fields.items() if name not in ("r", "s", "v")}
    assert unsigned["value"] == 10**16
    assert Account.sign_transaction(unsigned, secret).raw_transaction == raw


def test_the_taproot_witness_is_valid_under_the_output_s_key(folder, secret):
    spend = Transaction.from_string((folder / "spend.hex").read_text().strip())
    (signature,), spent = spend.vin[0].witness.items, spend.vout[0].script_pubkey
    output_key = ec.PrivateKey(secret).taproot_tweak().get_public_key()
    assert spent.data == b"\x51\x20" + output_key.xonly()
    for amount, valid in ((100_000, True), (100_001, False)):
        afresh = Transaction.parse(spend.serialize())  # It remembers the amounts.
        digest = afresh.sighash_taproot(0, [spent], [amount])
        assert output_key.schnorr_verify(ec.SchnorrSig.parse(signature), digest) == valid
        assert reference.verify_schnorr(output_key.xonly(), digest, signature) == valid
