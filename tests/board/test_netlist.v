// A small design with what the netlist checks must handle: a DSP that absorbs registers, a ROM two
// blocks deep, block RAM in two modes, LUT RAM, a recoded state machine and an initial value.
module sample;
  wire [3:0] fabric_clocks;
  wire clock, write;
  wire [31:0] written;
  reg [31:0] answer;
  BUFG clock_buffer (.I(fabric_clocks[0]), .O(clock));
  PS7 processor (
      .FCLKCLK(fabric_clocks), .MAXIGP0ACLK(clock),
      .MAXIGP0WVALID(write), .MAXIGP0WDATA(written), .MAXIGP0RDATA(answer)
  );

  (* ram_style = "block" *) reg [17:0] rom[0:2047];
  (* ram_style = "block" *) reg [35:0] ram[0:3];
  (* ram_style = "block" *) reg [17:0] narrow_ram[0:1023];
  (* ram_style = "distributed" *) reg [2:0] lut_ram[0:31];
  initial for (int i = 0; i < 2048; i++) rom[i] = i * i * 40503 >> 7;
  initial for (int i = 0; i < 1024; i++) narrow_ram[i] = i * 257;

  reg [11:0] a, b;
  reg [23:0] product;
  reg [17:0] from_rom, from_narrow_ram;
  reg [35:0] from_ram;
  reg [7:0] held;
  reg started = 1'b0;
  (* fsm_encoding = "one-hot" *) reg [1:0] turn;

  always @(posedge clock) begin
    started <= 1'b1;
    if (write) {a, b, held} <= written ^ {written[7:0], written[31:8]};
    product <= a * b;
    from_rom <= rom[written[10:0]];
    from_ram <= ram[written[12:11]];
    if (write) ram[written[14:13]] <= {written[3:0], written};
    from_narrow_ram <= narrow_ram[written[31:22]];
    if (write) narrow_ram[written[9:0]] <= written[27:10];
    if (write) lut_ram[written[19:15]] <= written[22:20];
    if (!started || turn == 2) turn <= 0;
    else if (turn == 0) turn <= 1;
    else turn <= 2;
    if (turn == 0) answer <= {held, product};
    else if (turn == 1) answer <= {lut_ram[written[26:22]], 11'd0, from_rom};
    else answer <= from_ram[35:4] ^ from_ram[3:0] ^ from_narrow_ram;
  end
endmodule
