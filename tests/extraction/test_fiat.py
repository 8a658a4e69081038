"""Importing Fiat-Crypto: the pinned release, and a user's own C."""

import ctypes

import pytest

from extracted import checks
from extracted.fiat import FiatError, prefix_of, release, user_c
from extracted.frontend.program import with_callees
from extracted.frontend.reader import Source
from tests.reference import N, P


def test_a_release_with_another_hash_is_refused(tmp_path):
    crate = tmp_path / "fiat.crate"
    crate.write_bytes(release.fetch_crate().read_bytes() + b"\0")
    with pytest.raises(FiatError, match="but the pin is"):
        release.import_release(crate)


@pytest.mark.parametrize(("name", "modulus"), [("p", P), ("n", N)], ids=["p", "n"])
def test_functions_outside_the_proofs_are_translated_faithfully(tmp_path, compile_c, name, modulus):
    """An inversion by divsteps uses most of them, and all the signed and bitwise operators."""
    path = tmp_path / "fiat.c"
    path.write_text(text := release.import_release(release.fetch_crate())[name])
    library, a = compile_c(path), 3**160 % modulus

    def call(function, sizes, *arguments):
        outputs = [ctypes.create_string_buffer(size) for size in sizes]
        getattr(library, prefix_of(text) + function)(*outputs, *arguments)
        return [output.raw for output in outputs]

    (limbs,) = call("from_bytes", [32], a.to_bytes(32, "little"))
    d, f, g, v, r = (
        (1).to_bytes(8, "little"),
        *call("msat", [40]),
        limbs + bytes(8),
        bytes(32),
        *call("set_one", [32]),
    )
    for _ in range((49 * 256 + 57) // 17):
        d, f, g, v, r = call(
            "divstep", [8, 40, 40, 32, 32], ctypes.c_uint64.from_buffer_copy(d), f, g, v, r
        )
    (v,) = call("selectznz", [32], f[-1] >> 7, v, *call("opp", [32], v))
    (inverse,) = call("mul", [32], v, *call("divstep_precomp", [32]))
    (inverse,) = call("to_bytes", [32], *call("from_montgomery", [32], inverse))
    assert int.from_bytes(inverse, "little") == pow(a, -1, modulus)


def test_the_widest_montgomery_files_are_picked_whatever_their_names(generated, extract, tmp_path):
    files = {f"{i}.c": text for i, text in enumerate(generated.values())}
    extract(files | {"notes.txt": "", "other.h": b"\xff\xfe"})
    assert (tmp_path / "out/fiat_p.c").read_text().endswith(generated["p64"])
    assert (tmp_path / "out/fiat_n.c").read_text().endswith(generated["n64"])


def test_the_hls_kernel_takes_32_bit_files_and_otherwise_the_release(generated, extract, tmp_path):
    def callees():
        kernel = Source(tmp_path / "out/k1_field.c").function("k1_field")
        return {function.name for function in with_callees([kernel])}

    result = extract({"p.c": generated["p64"], "n.c": generated["n64"]})
    assert "p_32, dettman_32: the pinned release" in result
    assert {"fiat_secp256k1_montgomery_add", "fiat_secp256k1_dettman_mul"} < callees()
    assert "pinned" not in extract({"p32.c": generated["p32"], "d.c": generated["d32"]})
    assert {"mine_p_add", "mine_p_sub", "mine_d_mul"} < callees()


def test_a_file_saved_on_windows_gives_the_same_c(generated, extract, tmp_path):
    saved = ("\ufeff" + generated["p64"]).replace("\n", "\r\n")
    extract({"P.C": saved, "n.h": generated["n64"]})
    assert (tmp_path / "out/fiat_p.c").read_bytes().endswith(generated["p64"].encode())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: {}, "output for p"),
        (lambda text: {"p.c": text.encode("utf-16")}, "in UTF-8"),
        (lambda text: {"p.c": text.encode() + b"\xff"}, "can't decode"),
        (lambda text: {"p.c": text[: len(text) // 4]}, "it lacks"),
        (lambda text: {"p.c": text[:2000]}, "not whole"),
        (lambda text: {"p.c": text, "copy.c": text}, "keep one"),
        (lambda text: {"p.c": text + " " * user_c.MAX_FILE_BYTES}, "limit of 4 MiB"),
    ],
)
def test_a_bad_folder_is_refused_and_nothing_is_written(generated, extract, tmp_path, spoil, cause):
    with pytest.raises(FiatError, match=cause):
        extract({"n.c": generated["n64"], **spoil(generated["p64"])})
    assert not (tmp_path / "out").exists()


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FiatError, match="cannot read nowhere: No such file"):
        checks.extract(tmp_path, "nowhere")
