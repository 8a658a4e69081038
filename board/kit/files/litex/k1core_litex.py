"""k1core in a LiteX system. Call `add_k1core(soc)`; this file stays in its kit."""

import json
from pathlib import Path
from typing import Any

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect.axi import AXILiteInterface
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourceLevel
from migen import ClockSignal, Instance, ResetSignal

KIT = Path(__file__).resolve().parents[1]
DESCRIBED = json.loads((KIT / "kit.json").read_bytes())


class K1Core(LiteXModule):  # type: ignore[misc]
    """`bus` is its AXI4-Lite slave, and `ev.done` its interrupt. `core` is a value of CORE=."""

    def __init__(self, platform: Any, core: str | None = None) -> None:
        tops = DESCRIBED["tops"]
        if (core := core or next(iter(tops))) not in tops:
            raise ValueError(f"this kit has no core {core!r}, only {', '.join(tops)}")
        self.bus = bus = AXILiteInterface(data_width=32, address_width=32)
        self.ev = EventManager()
        self.ev.done = EventSourceLevel(description="A command has ended.")
        self.ev.finalize()

        pins = {
            "i_s_axi_wdata": bus.w.data,
            "i_s_axi_wstrb": bus.w.strb,
            "o_s_axi_rdata": bus.r.data,
        }
        for name in ("aw", "w", "ar"):
            channel = getattr(bus, name)
            pins |= {f"i_s_axi_{name}valid": channel.valid, f"o_s_axi_{name}ready": channel.ready}
        for name, channel in {"aw": bus.aw, "ar": bus.ar}.items():
            offset = channel.addr[: DESCRIBED["window_bytes"].bit_length() - 1]
            pins |= {f"i_s_axi_{name}addr": offset, f"i_s_axi_{name}prot": channel.prot}
        for name, channel in {"b": bus.b, "r": bus.r}.items():
            pins |= {f"o_s_axi_{name}valid": channel.valid, f"i_s_axi_{name}ready": channel.ready}
            pins[f"o_s_axi_{name}resp"] = channel.resp
        self.specials += Instance(
            tops[core],
            i_aclk=ClockSignal(),
            i_aresetn=~ResetSignal(),
            o_irq=self.ev.done.trigger,
            **pins,
        )
        for name in DESCRIBED["rtl"]:
            platform.add_source(str(KIT / name))


def add_k1core(
    soc: Any, name: str = "k1core", core: str | None = None, origin: int | None = None
) -> K1Core:
    """Maps it uncached, where LiteX chooses unless `origin` says. C finds it at NAME_BASE."""
    added = K1Core(soc.platform, core)
    soc.add_module(name, added)
    region = SoCRegion(origin=origin, size=DESCRIBED["window_bytes"], cached=False)
    soc.bus.add_slave(name, added.bus, region)
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    return added
