"""Which claims a build's release requires, and which record speaks for each."""

from pathlib import Path

from board.bitstream.build import Build
from board.cores import Core
from board.design import BoardDesign
from evidence import RECORDS, RELEASE_GOALS, catalogue


def is_of_board(claim_id: str) -> bool:
    return claim_id.removeprefix("sanity.").startswith(("board.", "vivado."))


def required(build: Build) -> dict[str, Path]:
    """Each with the folder of its record. Another build's record of it counts for nothing."""
    parts: list[Core | BoardDesign] = [*build.design.cores, build.design]
    own = [part.goal(goal) for part in parts for goal in RELEASE_GOALS]
    return catalogue.claim_folders(catalogue.of_goals([*RELEASE_GOALS, *own, build.goal]))


def others(build: Build) -> list[str]:
    """The claims that have a record which bears on this build, and that it does not require."""
    recorded = {path.stem for path in RECORDS.glob("*.json") if not is_of_board(path.stem)}
    return sorted(recorded - set(required(build)))
