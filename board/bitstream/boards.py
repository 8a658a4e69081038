"""The board files of board/boards."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from board.flow import FlowError

FOLDER = Path("board/boards")
FLOWS = ("open", "vivado")


@dataclass(frozen=True, kw_only=True)
class Board:
    name: str
    part: str
    idcode: int  # the device refuses a bitstream that names another
    flows: list[str]
    clock_mhz: int | None = None  # or each design's own
    capacity: dict[str, int]
    seeds: dict[str, int] = field(default_factory=dict)  # of the open flow's placer, by core
    pins: dict[str, list[str]] = field(default_factory=dict)  # of each port, from its lowest bit

    @classmethod
    def read(cls, name: str) -> "Board":
        path = FOLDER / f"{name}.toml"
        try:
            return cls(name=name, **tomllib.loads(path.read_text(encoding="utf-8")))
        except (TypeError, tomllib.TOMLDecodeError) as error:
            raise FlowError(f"{path} is not a board file: {error}") from None

    def constraints(self, ports: Iterable[str]) -> str:
        """As XDC. A port of one bit has no index. A pin is low while nothing drives it."""
        return "".join(
            f"set_property {setting} [get_ports {{{port}{f'[{bit}]' * (len(pins) > 1)}}}]\n"
            for port, pins in ((port, self.pins[port]) for port in ports)
            for bit, pin in enumerate(pins)
            for setting in (f"PACKAGE_PIN {pin}", "IOSTANDARD LVCMOS33", "PULLTYPE PULLDOWN")
        )

    def describe_use(self, resources: Mapping[str, float]) -> str:
        return ", ".join(
            f"{resources[kind]:g} of {most} {kind}" for kind, most in self.capacity.items()
        )

    def require_room(self, resources: Mapping[str, float]) -> None:
        if over := [kind for kind, most in self.capacity.items() if resources[kind] > most]:
            raise FlowError(
                f"the design is too large for the {self.part} of {self.name}, in "
                f"{' and '.join(over)}: it needs {self.describe_use(resources)}"
            )


def board_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))
