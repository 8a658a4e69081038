// An AXI4-Stream on package pins, whose clock is an output at a quarter of the design's.
//
// The pins are sampled at the edge at which that clock leaves its register, so the source cannot
// have changed them yet. TREADY changes at the falling edge. A signal thus has three of the design's
// cycles or more to come back, and TREADY two to arrive, wherever the flip-flops are placed.
`default_nettype none

module k1_stream_pins (
    input wire clock,
    input wire reset_n,

    output reg stream_aclk = 1'b0,
    input wire stream_tvalid,
    output reg stream_tready = 1'b0,
    input wire [7:0] stream_tdata,
    input wire stream_tlast,

    output reg tvalid = 1'b0,
    input wire tready,
    output reg [7:0] tdata,
    output reg tlast
);
  reg was_high = 1'b0;
  wire has_risen = stream_aclk && !was_high, falls = stream_aclk && was_high;
  reg [9:0] sampled;

  always @(posedge clock) begin
    {stream_aclk, was_high} <= {!was_high, stream_aclk};
    sampled <= {stream_tvalid, stream_tlast, stream_tdata};
    if (has_risen && stream_tready) {tvalid, tlast, tdata} <= sampled;
    else if (tready) tvalid <= 1'b0;
    if (falls) stream_tready <= reset_n && (!tvalid || tready);
  end
endmodule

`default_nettype wire
