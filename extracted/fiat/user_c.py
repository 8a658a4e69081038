"""Pick the files for secp256k1 out of a folder of Fiat-Crypto's own C output (`FIAT_C=dir`)."""

import re
from collections.abc import Callable
from pathlib import Path

from extracted.curves import SECP256K1
from extracted.fiat import PROVED, FiatError, prefix_of

# Fiat-Crypto's largest file for these moduli is about 250 kB.
MAX_FILE_BYTES = 4 * 2**20
HEADER_BYTES = 4096
# The generator's header for Dettman's multiplication modulo p, in ten limbs of a 32-bit word.
DETTMAN_32 = re.compile(
    rb"\bmachine_wordsize = 32\b.*\bn = 10\b.*\blast_limb_width = 22\b"
    rb".*\bs-c = 2\^256 - \[\(1, 4294968273\)\]",
    re.S,
)


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_BYTES)


def _montgomery_word(header: bytes, modulus: int) -> int | None:
    """The word size that the generator's header names, if it is a Montgomery file for `modulus`."""
    named = re.search(rb"\bm = (0x[0-9a-f]+)", header)
    word = re.search(rb"\bmachine_wordsize = (\d+)", header)
    return int(word[1]) if named and word and int(named[1], 16) == modulus else None


def _montgomery(text: str) -> str:
    prefix = prefix_of(text)
    if missing := [name for name in PROVED if f"void {prefix}{name}(" not in text]:
        raise FiatError(f"it lacks {', '.join(missing)}; ask the generator for {' '.join(PROVED)}")
    # A value barrier is inline assembly. Fiat-Crypto's own switch makes it the identity.
    return f"#define {prefix.upper()}NO_ASM\n{text}"


def _aliased(text: str, prefix: str, kernel_prefix: str, *names: str) -> str:
    """The HLS kernel calls functions by the names that they have in the pinned release."""
    aliases = [f"#define {kernel_prefix}{name} {prefix}{name}\n" for name in names]
    return text if prefix == kernel_prefix else "".join([*aliases, text])


def _kernel_montgomery(text: str) -> str:
    return _aliased(_montgomery(text), prefix_of(text), "fiat_secp256k1_montgomery_", "add", "sub")


def _kernel_dettman(text: str) -> str:
    if not (found := re.search(r"\bvoid (\w*)mul\(", text)):
        raise FiatError("it lacks mul; ask the generator for that")
    return _aliased(text, found[1], "fiat_secp256k1_dettman_", "mul")


def _read(name: str, paths: list[Path], prepare: Callable[[str], str]) -> str:
    path, *rivals = paths
    if rivals:
        raise FiatError(f"FIAT_C: both {path} and {rivals[0]} are for {name}; keep one")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FiatError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
        text = prepare(path.read_text(encoding="utf-8-sig"))
    except (FiatError, UnicodeDecodeError) as error:
        raise FiatError(f"FIAT_C: {path}: {error}") from error
    print(f"{name}: {path}")
    return text


def import_folder(folder: Path) -> dict[str, str]:
    """The C for each modulus, in the widest words given, and what there is for the HLS kernel."""
    try:
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".c", ".h")]
        headers = {path: _header(path) for path in paths}
    except OSError as error:
        raise FiatError(f"FIAT_C: cannot read {error.filename}: {error.strerror}") from error

    texts = {}
    for name, modulus in SECP256K1.moduli.items():
        words = {path: w for path in paths if (w := _montgomery_word(headers[path], modulus))}
        if not words:
            raise FiatError(
                f"FIAT_C: no .c or .h file in {folder} is word_by_word_montgomery output for "
                f"{name}: none opens, in UTF-8, with the generator's line `m = {modulus:#x}`"
            )
        widest = [path for path, word in words.items() if word == max(words.values())]
        texts[name] = _read(name, widest, _montgomery)

    if narrow := [path for path in paths if _montgomery_word(headers[path], SECP256K1.p) == 32]:
        texts["p_32"] = _read("p_32", narrow, _kernel_montgomery)
    if dettman := [path for path in paths if DETTMAN_32.search(headers[path])]:
        texts["dettman_32"] = _read("dettman_32", dettman, _kernel_dettman)
    return texts
