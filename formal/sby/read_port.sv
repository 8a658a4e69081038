// Once the design is flat, Yosys makes this its own cell for a memory's read port.
(* blackbox *)
module read_port #(
    parameter MEMID = "", ABITS = 1, WIDTH = 1, CLK_ENABLE = 0, CLK_POLARITY = 0, TRANSPARENT = 0
) (input wire CLK, input wire EN, input wire [ABITS-1:0] ADDR, output wire [WIDTH-1:0] DATA);
endmodule
