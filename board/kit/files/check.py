"""Say whether this kit's Verilog and driver are those of an audit report, and proved in it.

Exit status: 0 they are, 1 they are not, 2 an input is unusable.
"""

import argparse
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parent
LIMIT_BYTES = 64 << 20
PROOFS = "cbmc", "coq", "equiv", "formal"


def _sha256(path: Path, suffix: str = "") -> str | None:
    """A second core's modules end in `suffix` here, so that their names differ from the first's."""
    if not path.is_file():
        return None
    content = path.read_bytes().replace(b"\r\n", b"\n")
    if suffix:
        renamed = rb"(\b(?:mk|module_|k1_)\w+)" + re.escape(suffix).encode() + rb"\b"
        content = re.sub(renamed, rb"\1", content)
    return hashlib.sha256(content).hexdigest()


def _faults(report: dict[str, Any]) -> Iterator[str]:
    for line in (KIT / "SHA256SUMS").read_text(encoding="utf-8").splitlines():
        listed, name = line.split(maxsplit=1)
        if _sha256(KIT / name) != listed:
            yield f"changed: {name} is not as `make ip` wrote it"
    audited = report["sources"] | report["products"]
    claims = [x for x in report["claims"] if x["id"].startswith(("equiv.", "formal."))]
    kit = json.loads((KIT / "kit.json").read_bytes())
    for name in {f"rtl/{path.name}" for path in KIT.glob("rtl/*v")} - {*kit["rtl"]}:
        yield f"added: {name!r} is no part of the kit"
    for name, origin in kit["origins"].items():
        source, digest = origin["source"], _sha256(KIT / name, origin["suffix"])
        readers = [x for x in claims if x.get("inputs", {}).get(source) == digest]
        if audited.get(source) != digest:
            yield f"differs: {name} is not the report's {source}"
        elif name.startswith("rtl/") and not any(x["status"] == "proved" for x in readers):
            yield f"unproved: no proof in the report holds for {name}"
    for claim in report["claims"]:
        family, *parts = claim["id"].split(".")
        if family in PROOFS and {*parts} & {*kit["proved_apart"]} and claim["status"] != "proved":
            yield f"unproved: {claim['id']!r} is {claim['status']!r}"
    if report["verdict"] != "pass":
        yield "unproved: the report's own verdict is not a pass"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="report.json, from `make audit`")
    path = parser.parse_args().report
    try:
        with path.open("rb") as file:
            if len(text := file.read(LIMIT_BYTES + 1)) > LIMIT_BYTES:
                raise ValueError(f"it is larger than {LIMIT_BYTES >> 20} MiB")
        faults = list(_faults(json.loads(text)))
    except OSError as error:
        parser.exit(2, f"cannot read {error.filename}: {error.strerror}\n")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        parser.exit(2, f"{path} is not an audit's report.json: {type(error).__name__}, {error}\n")
    print(*faults, "NO MATCH" if faults else "MATCH: the report covers this kit.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
