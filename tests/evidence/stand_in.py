"""Stand-ins for the proofs. The one that CRASH, REFUTE or KILL names ends in that way."""

import os
import signal

from evidence import Check, Claim, Finding, option


def declare(name, goal, **more):
    def decide(_):
        if os.environ.get("CRASH") == name:
            raise OSError("the tool crashed")
        if os.environ.get("KILL") == name:
            os.kill(os.getpid(), signal.SIGKILL)
        return Finding("failed" if os.environ.get("REFUTE") == name else "proved", {"error": "why"})

    claim = Claim(f"{name}.claim", option("RTL", "Words."), decide, reach="proved")
    sanity = Claim(f"sanity.{name}", "Words.", lambda _: Finding("tested"))
    return Check(__name__, name, claims=[claim], bugs=[sanity], goals=[goal], **more)


CHECKS = [
    declare("of-c", "prove", inputs=["build/extracted/*.c"]),
    declare("second", "prove", after=["of-c"]),
    declare("of-verilog", "equiv", inputs=["bluespec/verilog/*.v"]),
    declare("equiv-hls-user", "equiv-rtl"),
    declare("bench", "hls-testbench"),
    declare("cycles", "cycles"),
]
