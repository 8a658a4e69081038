"""A board's published build: its manifest, its files, and the claims that lie beside them."""

from pathlib import Path

from board.bitstream import manifest, release
from board.bitstream.boards import Board
from board.bitstream.build import OUTPUTS, Build
from board.cores import SIGNER
from board.design import DECLARED, DESIGNS, BoardDesign
from evidence import Json, shape
from evidence.inputs import sha256
from evidence.shape import NUMBER, Malformed
from evidence.status import Reader, holds, is_enough
from tools.audit import MANIFEST

DESCRIPTION = ("board", "part", "core", "flow", "clock_mhz", "estimated_mhz", "resources", "tools")


def _read_manifest(path: Path, board: Board) -> Json:
    contents = shape.read_json(path)
    if contents.get("format") != manifest.FORMAT:
        raise Malformed(f"{path} is not of format {manifest.FORMAT}")
    expected = {
        "board": {board.name},
        "part": {board.part},
        "core": {design.name for design in DECLARED},
        "flow": set(board.flows),
        "clock_mhz": NUMBER,
        "estimated_mhz": NUMBER,
        "resources": dict.fromkeys(board.capacity, NUMBER),
        "outputs": dict.fromkeys(OUTPUTS, str),
        **{key: {str: str} for key in ("sources", "tools", "claims")},
    }
    shape.require(contents, expected, str(path))
    if min(contents["clock_mhz"], contents["estimated_mhz"]) <= 0:
        raise Malformed(f"{path} gives a clock that is not positive")
    return contents


class Published:
    """Without a usable manifest, `build` is the board's default."""

    def __init__(self, name: str, reader: Reader) -> None:
        board = Board.read(name)
        self.build, self.reader = Build(board, BoardDesign.of(SIGNER), board.flows[0]), reader
        self.copies = self.build.published / "claims"
        self.manifest: Json | None = None
        # Why its Verilog is no longer that of this checkout.
        self.staleness = ""
        # What bars it from a release.
        self.problems = self._load(self.build.published / MANIFEST, board)

    def _load(self, path: Path, board: Board) -> list[str]:
        """Takes the build from its manifest, and gives the problems."""
        if not path.exists():
            return [f"No bitstream has been built for {board.name}."]
        try:
            self.manifest = found = _read_manifest(path, board)
        except Malformed as error:
            return [f"The manifest is unreadable: {error}."]
        self.build = Build(board, DESIGNS[found["core"]], found["flow"])
        # The core's own patterns would also match the files that a curve's replace.
        verilog = {"inputs": found["sources"], "patterns": self.build.design.sources}
        self.staleness = self.reader.staleness(verilog)
        problems = [
            f"{path.with_name(output)} does not match the manifest."
            for output in OUTPUTS
            if sha256(path.with_name(output)) != found["outputs"][output]
        ]
        if self.staleness:
            problems.append(f"The bitstream is of other Verilog. {self.staleness}")
        if lapsed := ", ".join(x for x, then in found["claims"].items() if not is_enough(x, then)):
            problems.append(f"The manifest was written when these did not hold: {lapsed}.")
        return problems

    def claim_ids(self) -> set[str]:
        """Those for which only this build's own record may speak."""
        beside = (path.stem for path in self.copies.glob("*.json"))
        return set(filter(release.is_of_board, [*release.required(self.build), *beside]))

    def claim(self, claim_id: str) -> Json:
        # A build that failed has no manifest, and its own folder says why.
        folder = self.copies if self.manifest else release.required(self.build)[claim_id]
        claim = self.reader.claim(claim_id, folder)
        if not claim["recorded_status"]:
            return claim | {"rerun": self.build.command}
        if not self.manifest or not holds(claim):
            return claim
        # A record names the outputs in the flow's working folder, and these are their copies.
        outputs = {
            str(self.build.published / Path(name).name): digest
            for name, digest in claim["inputs"].items()
            if Path(name).name in OUTPUTS
        }
        reason = self.staleness or self.reader.staleness({"inputs": outputs})
        return claim | {"status": "stale", "reason": reason} if reason else claim

    def describe(self) -> Json | None:
        if not self.manifest:
            return None
        return {key: self.manifest[key] for key in DESCRIPTION} | {
            "status": "stale" if self.staleness else "tested",
            "capacity": self.build.board.capacity,
            "sources": self.manifest["sources"],
            "files": {name: self.manifest["outputs"][name] for name in OUTPUTS}
            | {MANIFEST: sha256(self.build.published / MANIFEST)},
        }
