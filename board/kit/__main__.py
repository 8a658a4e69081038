"""Write the kit of the cores that CORE lists: python3 -m board.kit FOLDER CORE"""

import gzip
import io
import shutil
import sys
import tarfile
from pathlib import Path

from board.cores import ACCELERATORS
from board.design import DESIGNS
from board.kit.contents import contents


def _archive(name: str, texts: dict[str, str]) -> bytes:
    """It has no date or owner, so the same sources give the same bytes."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, text in texts.items():
            member = tarfile.TarInfo(f"{name}/{path}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(packed.getvalue(), mtime=0)


def main(place: str, cores: str) -> None:
    design = DESIGNS.get(cores)
    if not design or design.cores[0].name not in ACCELERATORS:
        sys.exit(
            f"CORE={cores} has no kit. Name one of {', '.join(ACCELERATORS)}, or list two or three "
            "that are no field accelerators"
        )
    folder, texts = Path(place, f"k1core-{design.label}"), contents(design)
    archive = folder.with_name(f"{folder.name}.tar.gz")
    archive.unlink(missing_ok=True)
    # Only these are the kit's alone. A user may have built things beside them.
    for own in ("rtl", "driver"):
        shutil.rmtree(folder / own, ignore_errors=True)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    archive.write_bytes(_archive(folder.name, texts))
    print(f"Wrote {folder} and {archive}")


if __name__ == "__main__":
    main(*sys.argv[1:])
