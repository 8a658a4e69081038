"""Coq on a user's own output of Fiat-Crypto. It builds on what `make prove` has compiled."""

import re
import shutil

from extracted.curves import SECP256K1
from proofs import build


def test_other_limbs_and_names_go_through_the_same_proofs(generated, extract, tmp_path):
    extract({"p.c": generated["p32"], "n.c": generated["n32"]})
    shutil.copytree(build.COMPILED, tmp_path / "coq")
    build.lay_out(tmp_path / "out", tmp_path / "coq")
    assert "limb_bits := 32" in (tmp_path / "coq/Extracted/FiatP.v").read_text()
    # No other proof sees Fiat-Crypto's code, so the statements of the rest are enough.
    sources = {x: x.read_text() for x in build.sources(SECP256K1)}
    users = [x for x, text in sources.items() if re.search(r"Extracted Require.*(Fiat|Hls)", text)]
    assert len(users) >= 6
    for path in users:
        laid_out = build.laid_out(SECP256K1, path.relative_to(build.SOURCES))
        module = str(laid_out.relative_to("K1").with_suffix(""))
        assert build.compile_module(module, tmp_path / "coq", alone=True) is None
