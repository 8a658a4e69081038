"""Pick the files for p and n out of a folder of Fiat-Crypto's own C output (`FIAT_C=dir`)."""

import re
from pathlib import Path

from extracted.fiat import MODULI, PROVED, FiatError, prefix_of

# Fiat-Crypto's largest file for these moduli is about 250 kB.
MAX_FILE_BYTES = 4 * 2**20
HEADER_BYTES = 4096


def _describe(path: Path) -> tuple[int, int] | None:
    """The modulus and word size that the generator's header names, if it is a Montgomery file."""
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
    modulus = re.search(rb"\bm = (0x[0-9a-f]+)", header)
    word = re.search(rb"\bmachine_wordsize = (\d+)", header)
    return (int(modulus[1], 16), int(word[1])) if modulus and word else None


def _prepared(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise FiatError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    text = path.read_text(encoding="utf-8-sig")
    prefix = prefix_of(text)
    if missing := [name for name in PROVED if f"void {prefix}{name}(" not in text]:
        raise FiatError(f"it lacks {', '.join(missing)}; ask the generator for {' '.join(PROVED)}")
    # A value barrier is inline assembly. Fiat-Crypto's own switch makes it the identity.
    return f"#define {prefix.upper()}NO_ASM\n{text}"


def import_folder(folder: Path) -> dict[str, str]:
    """The C for each modulus. Given several word sizes, the widest is taken."""
    try:
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".c", ".h")]
        described = {path: found for path in paths if (found := _describe(path))}
    except OSError as error:
        raise FiatError(f"FIAT_C: cannot read {error.filename}: {error.strerror}") from error

    texts = {}
    for name, modulus in MODULI.items():
        words = {path: word for path, (m, word) in described.items() if m == modulus}
        if not words:
            raise FiatError(
                f"FIAT_C: no .c or .h file in {folder} is word_by_word_montgomery output for "
                f"{name}: none opens, in UTF-8, with the generator's line `m = {modulus:#x}`"
            )
        path, *rivals = [path for path, word in words.items() if word == max(words.values())]
        if rivals:
            raise FiatError(f"FIAT_C: both {path} and {rivals[0]} are for {name}; keep one")
        try:
            texts[name] = _prepared(path)
        except (FiatError, UnicodeDecodeError) as error:
            raise FiatError(f"FIAT_C: {path}: {error}") from error
        print(f"{name}: {path}")
    return texts
