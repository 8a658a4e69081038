"""Publishing a finished build: its outputs, its board claims, and last its manifest."""

import shutil
from pathlib import Path

from board.bitstream import packing, release, sources
from board.bitstream.build import OUTPUTS, Build
from board.bitstream.checks import sources_check
from board.flow import FlowError
from evidence import HOLDING, RECORDS, runner
from evidence.files import read_json, write_json
from evidence.inputs import hashes, sha256
from evidence.status import Reader

FORMAT = 1
NAME = "manifest.json"


def _require_holding(statuses: dict[str, str]) -> None:
    if lapsed := [f"{name} ({now})" for name, now in statuses.items() if now not in HOLDING]:
        raise FlowError(f"a release requires these claims: {', '.join(lapsed)}")


def publish(build: Build, *, allow_unproved: bool = False) -> Path:
    """With `allow_unproved`, the manifest reports the claims that would otherwise stop it."""
    manifest = build.published / NAME
    manifest.unlink(missing_ok=True)
    summary = read_json(build.summary)
    if summary["sources"] != hashes(build.design.sources):
        raise FlowError("the Verilog has changed since it was synthesised; build again")
    runner.run(sources_check(build))
    required, reader = release.required(build), Reader()
    statuses = {name: reader.status(name, folder) for name, folder in required.items()}
    # The checks of the bitstream itself are never optional: they tie the outputs to the sources.
    own = {name for name, folder in required.items() if folder == build.records}
    insisted = own - {sources.CLAIM} if allow_unproved else required
    _require_holding({name: now for name, now in statuses.items() if name in insisted})

    copies = build.published / "claims"
    shutil.rmtree(copies, ignore_errors=True)
    copies.mkdir(parents=True)
    for name in filter(release.is_of_board, required):
        record = required[name] / f"{name}.json"
        if record.exists():
            shutil.copy(record, copies)
    shutil.copytree(build.records, RECORDS, dirs_exist_ok=True)
    shutil.rmtree(build.published / "ip", ignore_errors=True)
    if build.flow == "vivado":
        shutil.copytree(build.work / "ip", build.published / "ip")
    for name in OUTPUTS:
        shutil.copy(build.work / name, build.published)
    windows = build.design.windows
    write_json(
        manifest,
        {
            "format": FORMAT,
            "board": build.board.name,
            "part": build.board.part,
            "core": build.design.name,
            "flow": build.flow,
            "clock_mhz": build.clock_mhz,
            "estimated_mhz": summary["estimated_mhz"],
            "address": windows[0].address,
            "interrupt": windows[0].interrupt,
            "cores": [
                {"core": x.core.name, "address": x.address, "interrupt": x.interrupt}
                for x in windows
            ],
            "resources": summary["resources"],
            "sources": summary["sources"],
            "outputs": {name: sha256(build.published / name) for name in OUTPUTS},
            "tools": summary["tools"] | packing.tool_versions(build.flow),
            "claims": statuses,
            "other_claims": {name: reader.status(name) for name in release.others(build)},
        },
    )
    try:
        _require_holding(statuses)
    except FlowError as error:
        print(f"warning: `k1core deploy` will refuse this build, since {error}")
    return manifest
