"""Whether the Verilog that was built is the Verilog that was proved."""

from board.bitstream import release
from board.bitstream.build import Build
from evidence import RECORDS, Finding, Status
from evidence.files import read_json

CLAIM = "board.sources"
PROOFS_OF_VERILOG = ("equiv.", "formal.")


def compare(build: Build) -> Finding:
    summary = read_json(build.summary)
    built, unproved = summary["sources"], dict(summary["elaborated"])
    proofs = [proof for proof in release.required(build) if proof.startswith(PROOFS_OF_VERILOG)]
    read_by: dict[str, list[str]] = {path: [] for path in built}
    missing, differing = [], []
    for proof in proofs:
        record = RECORDS / f"{proof}.json"
        if not record.exists():
            missing.append(proof)
            continue
        fields = read_json(record)
        elaborated = fields["evidence"].get("elaborated", {})
        unproved = {name: x for name, x in unproved.items() if elaborated.get(name) != x}
        for path, digest in fields["inputs"].items():
            if path in built and digest == built[path]:
                read_by[path].append(proof)
            elif path in built:
                differing.append(f"{proof} read another {path}")
    if not missing:
        differing += [f"no proof read the {name} that was built" for name in unproved]
    evidence: dict[str, object] = {
        "elaborated": summary["elaborated"],
        "read_by": {path: readers for path, readers in read_by.items() if readers},
        "differing": differing,
        "proofs_not_run": missing,
    }
    status: Status = "not-run" if missing or not any(read_by.values()) else "tested"
    return Finding("stale" if differing else status, evidence)
