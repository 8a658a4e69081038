"""What the lemmas prove together, in plain words. docs/isolation.md says how they fit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Statement:
    id: str
    lemmas: tuple[str, ...]
    statement: str
    bounds: str
    abstractions: str


ANY_BUS = (
    "Unbounded time from the first reset, from any power-up state, with any bus accesses, aborts "
    "and resets, and no fault in the hardware."
)
TWO_CORES = f"{ANY_BUS} The two cores' bus registers are alike at power-up."
ANY_ENGINE = (
    "The microcode is any ROM, and all that the engine computes is arbitrary. Each memory's fixed "
    "words have even parity, which a script checks word by word."
)
REAL_RETURNS = f"{ANY_ENGINE} That no routine ends before a CALL is proved of the real microcode."
# Every proof about the core needs its alarms to be quiet, and so the constants to stay as they are.
ONE = ("parity", "taint", "core")
TWO = (*ONE, "microcode", "pair")

STATEMENTS = [
    Statement(
        "formal.timing",
        TWO,
        "Two cores get the same resets and accesses, but different data in every operand, keys out "
        "of range included. They agree on every handshake in every cycle. They agree on irq, BUSY, "
        "DONE and CYCLES in every cycle too, unless, since the last reset, just one has refused a "
        "command. That happens only on a slot whose LOAD_KEY succeeded in just one.",
        TWO_CORES,
        REAL_RETURNS,
    ),
    Statement(
        "formal.key-isolation.reads",
        TWO,
        "Those two cores read alike but for the outcome of a finished command, the results and "
        "recovery id of one that succeeded, the flags of a slot that only one loaded, and, once "
        "just one has refused a command, STATUS, CYCLES and SLOTS. Results hold only what OUTPUT "
        "instructions of that very command gave. The outcome is the documented refusal, ABORTED, "
        "the first REQUIRE that failed, or FAULT if a second run did not repeat the first. No "
        "parity alarm ever rises.",
        TWO_CORES,
        f"{REAL_RETURNS} What the real microcode gives to OUTPUT and REQUIRE is left to "
        "coq.ecdsa.sign, coq.ecdsa.verify, coq.ecdh and equiv.sequencer.",
    ),
    Statement(
        "formal.key-isolation.slots",
        ONE,
        "A slot's key changes only as a whole: to zero, or, in an empty slot, to a staged key "
        "whose 32 bytes were all written since the last clear. Its flags are set by that load, and "
        "stay until an erase or a reset. The engine starts only a command that they permit.",
        ANY_BUS,
        ANY_ENGINE,
    ),
    Statement(
        "formal.key-isolation.jobs",
        ONE,
        "No access changes a running job's command, operands, keys or the engine's inputs. Only "
        "ABORT and reset stop or restart it, and an aborted job releases nothing and changes "
        "no slot.",
        ANY_BUS,
        ANY_ENGINE,
    ),
    Statement(
        "formal.key-isolation.wiping",
        TWO,
        "Erase and reset zero a key a cycle after its flags. A command's end, CLEAR and reset zero "
        "the operands, and the bus's data registers are zero once used. Whenever the core is idle, "
        "two engines with the same starts and resets agree in every register and every word of "
        "the register file, whatever their inputs and their data at power-up were.",
        f"{TWO_CORES} So are the two engines' control registers and constants.",
        "The microcode is the real one. The table and each arithmetic stage are any function of "
        "their inputs. Outside the engine, all that it computes is arbitrary.",
    ),
]
