"""A core's top level for an interconnect, with the attributes that Vivado looks for."""

from board.kit import filled

_ADDRESS = [
    ("input", 12, "addr"),
    ("input", 3, "prot"),
    ("input", 1, "valid"),
    ("output", 1, "ready"),
]
_ANSWER = [("output", 2, "resp"), ("output", 1, "valid"), ("input", 1, "ready")]
_CHANNELS = {
    "aw": _ADDRESS,
    "w": [("input", 32, "data"), ("input", 4, "strb"), *_ADDRESS[2:]],
    "b": _ANSWER,
    "ar": _ADDRESS,
    "r": [("output", 32, "data"), *_ANSWER],
}
BUS = [(way, width, x + name) for x, pins in _CHANNELS.items() for way, width, name in pins]


def verilog(name: str, module: str) -> str:
    ports = "".join(
        f'    (* X_INTERFACE_INFO = "xilinx.com:interface:aximm:1.0 s_axi {pin.upper()}" *)\n'
        f"    {way} wire {f'[{width - 1}:0] ' * (width > 1)}s_axi_{pin},\n"
        for way, width, pin in BUS
    )
    passed = (f"      .s_axi_{x}(s_axi_{x}),\n" for *_, x in BUS if not x.endswith("prot"))
    return filled("top.v", name=name, module=module, ports=ports, connections="".join(passed))
