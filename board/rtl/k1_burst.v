// One address channel of an AXI3 slave. It holds a burst, and gives the address of each beat.
`default_nettype none

module k1_burst (
    input wire clock,
    input wire reset_n,
    input wire [31:12] window,

    input wire valid,
    output wire ready,
    input wire [11:0] id,
    input wire [31:0] address,
    input wire [3:0] length,
    input wire [1:0] size,
    input wire [1:0] kind,

    input wire advance,  // to the next beat
    input wire finish,   // the burst has been answered
    output reg held,
    output reg [11:0] held_id,
    // A burst never crosses a 4 KiB boundary, so all of it is in the window or none.
    output reg in_window,
    output reg [11:0] offset,
    output wire last
);
  localparam [1:0] FIXED = 2'd0, WRAP = 2'd2;

  reg [3:0] beats_after;
  reg [1:0] held_size;
  reg [11:0] counting;  // the bits of the offset that change from beat to beat

  assign ready = !held;
  assign last  = beats_after == 4'd0;

  always @(posedge clock) begin
    held <= reset_n && (held ? !finish : valid);
    if (!held) begin
      held_id <= id;
      in_window <= address[31:12] == window;
      offset <= address[11:0];
      beats_after <= length;
      held_size <= size;
      // A wrapping burst has 2, 4, 8 or 16 beats, so its length is a mask.
      counting <= kind == FIXED ? 12'd0 : kind == WRAP ? {8'd0, length} << size : ~12'd0;
    end else if (advance) begin
      offset <= offset & ~counting | (offset + (12'd1 << held_size)) & counting;
      beats_after <= beats_after - 4'd1;
    end
  end
endmodule

`default_nettype wire
