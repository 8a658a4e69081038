"""What a RAMB18E1 or RAMB36E1 does, after UG473. Yosys has no model of either.

The modes are a ROM on port A, the simple dual-port RAM at its full width, and a narrower RAM that
port A writes and either port reads. A RAM reads first, and has one clock. None may have an output
register, a reset, a cascade or error correction.
"""

from dataclasses import dataclass, replace

from board.flow.netlist import Bit, Json, plain_values
from board.netlist import UnsupportedError

# Address bits of a block that is one bit wide. RAMB36E1 has one more pin, for cascades alone.
ADDRESS_BITS = {"RAMB18E1": 14, "RAMB36E1": 15}
_SETTINGS = {
    "DOA_REG": "0",
    "DOB_REG": "0",
    "RAM_EXTENSION_A": "NONE",
    "RAM_EXTENSION_B": "NONE",
    "EN_ECC_READ": "FALSE",
    "EN_ECC_WRITE": "FALSE",
    "INIT_FILE": "NONE",
    "RDADDR_COLLISION_HWCONFIG": "DELAYED_WRITE",
}
_WIDTHS = ("READ_WIDTH_A", "READ_WIDTH_B", "WRITE_WIDTH_A", "WRITE_WIDTH_B")
_DATA_OUTPUTS = ("DOADO", "DOBDO", "DOPADOP", "DOPBDOP")


@dataclass(frozen=True)
class Column:
    """One bit of every word. `contents` has a character for each address, from 0: 0, 1 or x."""

    output: Bit
    contents: str
    write_enable: Bit
    write_data: Bit


@dataclass(frozen=True)
class Memory:
    """At a rising edge, each output takes the addressed bit as it was before that edge's write.

    Nothing is read unless `read_enable` is set, or written unless `write_enable` is set, as well
    as the column's own.
    """

    clock: Bit
    read_enable: Bit
    read_address: list[Bit]
    write_enable: Bit
    write_address: list[Bit]
    columns: list[Column]


@dataclass(frozen=True)
class _Ports:
    """The pins of a mode. Of each pair, the first is for the data and the second for its parity."""

    read_enable: str
    read_address: str
    outputs: tuple[tuple[str, ...], tuple[str, ...]]
    write_enable: str
    write_address: str
    byte_enables: str
    """Empty for a ROM."""


# Port B's pins carry the upper half of the widest word.
_INPUTS = ("DIADI", "DIBDI"), ("DIPADIP", "DIPBDIP")
_WIDEST = _Ports(
    *("ENARDEN", "ADDRARDADDR"),
    (("DOADO", "DOBDO"), ("DOPADOP", "DOPBDOP")),
    *("ENBWREN", "ADDRBWRADDR", "WEBWE"),
)
_ROM = replace(_WIDEST, byte_enables="")
_A_TO_B = _Ports(
    "ENBWREN", "ADDRBWRADDR", (("DOBDO",), ("DOPBDOP",)), "ENARDEN", "ADDRARDADDR", "WEA"
)
_A_ALONE = replace(_WIDEST, write_enable="ENARDEN", write_address="ADDRARDADDR", byte_enables="WEA")


def _contents(cell: Json, prefix: str, bits: int) -> str:
    rows = (cell["parameters"].get(f"{prefix}_{row:02X}", "") for row in range(bits // 256))
    return "".join(row.zfill(256)[::-1] for row in rows)


def _mode(cell: Json) -> tuple[int, _Ports]:
    """The width with parity, and the pins. Refuses any other mode."""
    settings, pins = plain_values(cell["parameters"]), cell["connections"]

    def require(holds: bool, what: str) -> None:
        if not holds:
            raise UnsupportedError(f"the model of {cell['type']} needs {what}")

    for name, value in settings.items():
        wanted = "0" if name.endswith("_INVERTED") else _SETTINGS.get(name, value)
        require(value == wanted, f"{name} = {wanted}")
    for pin in ("RSTRAMARSTRAM", "RSTRAMB"):
        require(set(pins.get(pin, "x")) == {"0"}, f"{pin} tied low")
    for pin, direction in cell["port_directions"].items():
        require(direction == "input" or pin in _DATA_OUTPUTS or not pins.get(pin), f"{pin} open")

    widths = [int(settings.get(name, "0")) for name in _WIDTHS]
    widest = 36 if cell["type"] == "RAMB18E1" else 72
    is_true_dual = settings.get("RAM_MODE", "TDP") == "TDP"
    if is_true_dual and widths[0] and widths[2]:
        require(widths in ([x, 0, x, 0] for x in (18, widest // 2)), "port A at one legal width")
        require(pins["ENBWREN"] == ["0"], "port B off")
        require(len(set(pins["WEA"])) == 1, "one net on every pin of WEA")
        require(settings.get("WRITE_MODE_A") == "READ_FIRST", "WRITE_MODE_A = READ_FIRST")
        return widths[0], _A_ALONE
    if is_true_dual and not widths[0]:
        width, ports = widths[1], _A_TO_B
        require(width in (18, widest // 2), "a legal READ_WIDTH_B")
        require(widths[2:] == [width, 0] and set(pins["WEBWE"]) == {"0"}, "only port A written")
        require(len(set(pins["WEA"])) == 1, "one net on every pin of WEA")
    else:
        require(set(pins.get("WEA", "x")) == {"0"}, "WEA tied low")
        if is_true_dual:
            require(widths[0] in (1, 2, 4, 9, 18, widest // 2), "a legal READ_WIDTH_A")
            require(not any(widths[1:]) and pins["ENBWREN"] == ["0"], "port B off, in mode TDP")
            return widths[0], _ROM
        width, ports = widest, _WIDEST
        require(widths == [widest, 0, 0, widest], f"both ports {widest} bits wide, in mode SDP")
    require(pins["CLKARDCLK"] == pins["CLKBWRCLK"], "one clock")
    modes = {settings.get(f"WRITE_MODE_{port}") for port in "AB"}
    require(modes == {"READ_FIRST"}, "WRITE_MODE_A and WRITE_MODE_B = READ_FIRST")
    return width, ports


def decode(cell: Json) -> Memory:
    width, ports = _mode(cell)
    pins = cell["connections"]
    parity_bits = width // 9
    data_bits = width - parity_bits
    # A wider word leaves the low address pins unused.
    used = slice(data_bits.bit_length() - 1, ADDRESS_BITS[cell["type"]])
    depth = 1 << used.stop - used.start

    columns = []
    # Data and parity are separate arrays.
    for prefix, count, per_enable, outputs, inputs in (
        ("INIT", data_bits, 8, ports.outputs[0], _INPUTS[0]),
        ("INITP", parity_bits, 1, ports.outputs[1], _INPUTS[1]),
    ):
        contents = _contents(cell, prefix, depth * count)
        read, write = ([bit for pin in pair for bit in pins[pin]] for pair in (outputs, inputs))
        for index in range(count):
            enable = pins[ports.byte_enables][index // per_enable] if ports.byte_enables else "0"
            data = write[index] if ports.byte_enables else "0"
            columns.append(Column(read[index], contents[index::count], enable, data))
    return Memory(
        clock=pins["CLKARDCLK"][0],
        read_enable=pins[ports.read_enable][0],
        read_address=pins[ports.read_address][used],
        write_enable=pins[ports.write_enable][0],
        write_address=pins[ports.write_address][used],
        columns=columns,
    )


def memory_name(cell_name: str) -> str:
    """Yosys names a block after the Verilog's memory, and adds two numbers."""
    return cell_name.rsplit(".", 2)[0]
