"""Ways in which a built design could differ from a proved one, and the rule that must notice."""

from evidence.bugs import Bug

_BOARD, _TOP = "k1_board.v", "mkK1Core.v"
_READ = r"(assign bus_rg_rdata\$D_IN =)"
_KEY = "bus_rg_read_offset == 12'hffc ? keys_rg_keys_0[31:0] :"
_END, _PS7 = "endmodule", r"\.IRQF2P\("

READINGS = [
    Bug(text, _TOP, _READ, rf"\1 {before} {_KEY} {after}", f"* it has {caught_by},*")
    for text, before, after, caught_by in [
        ("a read path to a key, for one macro", r"\n`ifdef K1_CORE\n", r"\n`endif\n", "a macro *"),
        (
            "a read path to a key, for simulators alone",
            "/* synopsys translate_off */",
            "/* synopsys translate_on */",
            "a comment *",
        ),
    ]
] + [
    Bug("an assumption that voids proofs", _TOP, _END, rf"always @* assume (0); {_END}", "* a st*"),
    Bug(
        "an attribute that hides a module", _TOP, "(?m)^module", "(* blackbox *) module", "* an at*"
    ),
    Bug("a second adder", "k1_burst.v", _END, f"{_END} module mkAdder; {_END}", "* declared twice"),
    Bug(
        "a name that reaches into the core",
        _BOARD,
        "19'd0",
        "core.rg_cycles[18:0]",
        "* reaches into *",
    ),
]

CLOCKS = {
    "bluespec": [
        Bug("a register clocked by the reset", "mkAdder.v", "posedge CLK", "posedge RST_N", "edge"),
        Bug("a memory on the other edge", "k1_register_ram.v", "posedge", "negedge", "edge"),
    ],
    "hls": [
        Bug(text, *edit)
        for text, *edit in [
            ("a gated clock", _BOARD, r"\.aclk\(clock", ".aclk(clock & reset_n", "edge"),
            ("a bus on a second clock", _BOARD, r"(GP0ACLK\()clock", r"\1fabric_clocks[1]", "bus"),
            ("the wrong fabric clock", _BOARD, r"fabric_clocks\[0\]", "fabric_clocks[1]", "source"),
            ("the clock as data", _BOARD, "19'd0", "18'd0, clock", "data"),
            ("a latch", _BOARD, _END, f"reg x; always @* if (irq) x = reset_n; {_END}", "kind"),
            (
                "an asynchronous reset",
                _BOARD,
                _END,
                f"reg x; always @(posedge clock, posedge irq) if (irq) x <= 0; else x <= 1; {_END}",
                "kind",
            ),
        ]
    ],
}

_COPY = (
    "reg [31:0] copy = 0; "
    "always @(posedge clock) if (core_wvalid && core_awaddr[11:5] == 8) copy <= core_wdata;"
)
FLOWS = [
    Bug(text, *edit)
    for text, *edit in [
        (
            "a register that copies key words to an unused input of the PS7",
            _BOARD,
            r"PS7 processor \(",
            rf"{_COPY} \g<0> .EMIOGPIOI({{32'd0, copy}}),",
            "*_EMIOGPIOI",
        ),
        (
            "a register that only keeps them",
            _BOARD,
            _END,
            f"{_COPY} {_END}",
            "keeps_no_data_in_copy",
        ),
        (
            "an unused input that changes",
            _BOARD,
            _PS7,
            r".DDRARB(reset_n), \g<0>",
            "constant_DDRARB",
        ),
        ("data on another interrupt", _BOARD, "19'd0", "core_wdata[18:0]", "the_interrupt_*"),
        ("a core without reset", _BOARD, r"\.aresetn\(reset_n", ".aresetn(1'b1", "the_core_has_*"),
        ("data read back on GP1", _BOARD, r"rdata\(32'd0", "rdata(core_wdata", "*_gp1_rdata"),
        ("a word that stays", "k1_bridge.v", r" \|\| write_ends\) beat", ") beat", "*_once_used_*"),
        (
            "data shown to any core",
            "k1_bridge.v",
            r"core_wvalid \? beat",
            "1 ? beat",
            "*_offering_*",
        ),
        (
            "a stall on a bit of the data",
            "k1_bridge.v",
            "&& !bvalid;",
            "&& !bvalid && (beat[0] || rready);",
            "keeps_no_data_in_gp?_writing",
        ),
        (
            "data on a pin of the chip",
            _BOARD,
            "k1_board;",
            "k1_board (output wire [31:0] pins); assign pins = core_wdata;",
            "shape:*",
        ),
    ]
]
SWITCH_FLOWS = [
    Bug(text, _BOARD, *edit)
    for text, *edit in [
        (
            "a key shown to every core",
            r"core1_writes \? core_w",
            "1 ? core_w",
            "*_core1_*_offering_*",
        ),
        (
            "one core's answer shown to another",
            r"(core1_wstrb =) core_wstrb",
            r"\1 core0_rdata[3:0]",
            "*_core1_s_axi_wstrb",
        ),
        ("two interrupts swapped", "18'd0, irq", "18'd0, irq[0], irq[1]", "the_interrupt_*"),
    ]
]

PORT_FLOWS = [
    Bug("the frames on spare interrupts", _BOARD, "19'd0", "11'd0, stream_tdata", "shape: *"),
    Bug("the ARM as the source", _BOARD, r"\(stream_tdata\)", "(gp0_wdata[7:0])", "shape: *"),
]
