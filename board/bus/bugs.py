"""Bugs planted in the bus logic, each with part of the name of the rule that must notice it."""

from board.cores import CALCULATOR
from board.design import PROVED_IN_CI, BoardDesign
from evidence.bugs import Bug

_BURST = [
    ("an ID's top bit lost", "held_id <= id", "held_id <= id[10:0]", "_was_asked_for"),
    ("a burst a beat short", "beats_after == 4'd0", "beats_after <= 4'd1", "_has_its_length"),
    ("wrapping bursts increment", "kind == WRAP", "1'b0", "_address"),
    ("the window aliased", r"\[31:12\]( == window)", r"[23:12]\1[23:12]", "core_gets_the"),
]
_BRIDGE = [
    ("no answer outside the window", r" \|\| !read_in_window", "", "_reads_are_answered"),
    ("a response only pulsed", r"\? !bready", "? 1'b0", "_b_is_held"),
    ("a response before the last beat", " && beat_is_last", "", "_follows_the_data"),
    ("strobes ignored", r"\{wstrb, wlast", "{4'hf, wlast", "core_gets_the_data"),
]
_BOARD = [("GP1 deaf to data", r"\.wvalid\(gp1_wvalid", ".wvalid(1'b0", "gp1_writes_are_answered")]
_SIGNER = [
    (
        "no read while busy",
        r"(assign bus_rg_reading\$D_IN =\s)",
        r"\1rg_phase == 3'd2 && ",
        "gp0_reads_are_answered",
    )
]
_CALCULATOR = [
    ("a write's response lost", "(s_axi_bvalid <=) aresetn", r"\1 1'b0", "gp0_writes_are_answered")
]
_WIDE = [(text, pattern, new.replace("3'd2", "4'd2"), by) for text, pattern, new, by in _SIGNER]
_MAILBOX = [
    (
        "no read until the enclave posts",
        r"(assign arready =)",
        r"\1 irq &&",
        "gp0_reads_are_answered",
    )
]
# By the core's module: the one that answers the bus, and its bugs.
_OWN = {
    "mkK1Core": {"mkK1Core.v": _SIGNER},
    "mkWideCore": {"mkWideCore.v": _WIDE},
    "k1_field_axi": {"k1_field_axi.v": _CALCULATOR},
    "k1_isolated": {"k1_mailbox.v": _MAILBOX},
}
_SHELL = {"k1_burst.v": _BURST, "k1_bridge.v": _BRIDGE, "k1_board.v": _BOARD}
_SWITCH = [
    ("a write to every core", "(core1_writes =) .*?,", r"\1 1'b1,", "core1_*"),
    ("a read from the other core", r"read_target <= 2'd1", "read_target <= 2'd2", "core?_gets_*"),
    ("one core's answer for another's", r"\? core1_rdata", "? core0_rdata", "core1_gives_r_"),
    ("a window with no core", r"(araddr\[13:12\]) < 2'd2", r"\1 < 2'd3", "core_gets_the_read_*"),
]


def bugs_of(design: BoardDesign) -> list[Bug]:
    """The shell is the same in every design, and so is the switch. Their bugs are planted once."""
    core = design.cores[0]
    if design.has_switch:
        by_file = {"k1_board.v": _SWITCH} if design == PROVED_IN_CI[0] else {}
    else:
        by_file = _OWN[core.module] | (_SHELL if core == CALCULATOR else {})
    return [Bug(text, file, *edit) for file, slips in by_file.items() for text, *edit in slips]
