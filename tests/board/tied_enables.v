// A row of flip-flops that are always enabled and never enabled, in turn. No net tells them apart.
module tied_enables;
  wire [3:0] fabric_clocks;
  wire [31:0] written;
  wire [16:0] row;
  wire clock;
  BUFG clock_buffer (.I(fabric_clocks[0]), .O(clock));
  PS7 processor (
      .FCLKCLK(fabric_clocks), .MAXIGP0ACLK(clock),
      .MAXIGP0WDATA(written), .MAXIGP0RDATA({31'b0, row[16]})
  );

  assign row[0] = written[0];
  for (genvar i = 0; i < 16; i = i + 1) begin : stage
    FDRE held (.C(clock), .CE(i % 2 == 1), .R(1'b0), .D(row[i]), .Q(row[i+1]));
  end
endmodule
