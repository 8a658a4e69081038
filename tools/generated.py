"""Write the committed files that follow from the declarations and from the C headers."""

from pathlib import Path

import click

from evidence import catalogue
from evidence.files import write_if_changed
from evidence.shape import Malformed
from tools import bindings
from tools.audit import page, soundness
from tools.audit.chain import chain
from tools.pages import with_tables

COMMAND = "make generated"
SOUNDNESS = Path("docs/soundness.md")
PACKAGE = Path("host/python/k1core")


def _must_be_proved() -> str:
    """For `k1core deploy`: the shortest patterns that match no claim which may be only tested."""
    claims = [claim for _, claim in catalogue.claims().values()]
    patterns = set()
    for parts in (claim.id.split(".") for claim in claims if claim.reach == "proved"):
        families = [".".join([*parts[:length], ""]) for length in range(1, len(parts))]
        tested = [claim.id for claim in claims if claim.reach != "proved"]
        whole = (f"{x}*" for x in families if not any(name.startswith(x) for name in tested))
        patterns.add(next(whole, ".".join(parts)))
    return "".join(f"{pattern}\n" for pattern in sorted(patterns))


def _picture() -> str:
    """Each link has the status that its claims must reach. No board has been tested."""
    claims = [claim for _, claim in catalogue.claims().values()]
    statuses: dict[str, str] = {x.id: x.reach for x in claims if x.id != "board.hardware"}
    return page.render_chain(chain(claims, statuses))


def texts() -> dict[Path, str]:
    return {
        SOUNDNESS: with_tables(SOUNDNESS.read_text(encoding="utf-8"), COMMAND, soundness.tables()),
        Path("docs/chain.svg"): _picture(),
        PACKAGE / "_deploy/must-be-proved.txt": _must_be_proved(),
        PACKAGE / "_abi.py": bindings.module(),
    }


@click.command(help=__doc__)
@click.option("--check", is_flag=True, help="Only fail if one is out of date.")
def main(check: bool) -> None:
    try:
        wanted = texts()
    except Malformed as error:
        raise click.ClickException(f"{SOUNDNESS}: {error}") from None
    for path, text in wanted.items():
        if check and not (path.exists() and path.read_bytes() == text.encode()):
            raise click.ClickException(f"{path} is out of date; run `{COMMAND}`")
        write_if_changed(path, text)


if __name__ == "__main__":
    main()
