// Words of 72 bits need a whole RAMB36, and the only long path starts at its output.
module wide_memory;
  wire [3:0] fabric_clocks;
  wire [31:0] written;
  wire clock;
  reg [71:0] memory[0:511], stored, word;
  reg [8:0] write_address, read_address;
  reg folded;
  BUFG clock_buffer (.I(fabric_clocks[0]), .O(clock));
  PS7 processor (
      .FCLKCLK(fabric_clocks), .MAXIGP0ACLK(clock),
      .MAXIGP0WDATA(written), .MAXIGP0RDATA({31'b0, folded})
  );

  always @(posedge clock) begin
    {read_address, write_address, stored} <= {write_address, stored, written[8:0]};
    memory[write_address] <= stored;
    word <= memory[read_address];
    folded <= ^word;
  end
endmodule
