// A core that routes in seconds, with the ports of the signing core and its kinds of block:
// cascaded DSPs, and block RAMs of both sizes, as ROMs and at their widest.
module mkK1Core (
    input aclk, aresetn,
    input s_axi_awvalid, s_axi_wvalid, s_axi_bready, s_axi_arvalid, s_axi_rready,
    input [11:0] s_axi_awaddr, s_axi_araddr,
    input [31:0] s_axi_wdata,
    input [3:0] s_axi_wstrb,
    output s_axi_awready, s_axi_wready, s_axi_bvalid, s_axi_arready, s_axi_rvalid, irq,
    output [1:0] s_axi_bresp, s_axi_rresp,
    output reg [31:0] s_axi_rdata
);
  assign {s_axi_awready, s_axi_wready, s_axi_bvalid, s_axi_arready, s_axi_rvalid} = 5'b11111;
  assign {s_axi_bresp, s_axi_rresp, irq} = {4'd0, s_axi_rdata[0]};

  reg [31:0] word;
  reg write;
  always @(posedge aclk) {word, write} <= {s_axi_wdata, s_axi_wvalid};

  // Too wide for one DSP, so it becomes several, with cascades.
  reg [23:0] a;
  reg [16:0] low, high;
  reg [47:0] product;
  always @(posedge aclk) begin
    if (write) {a, high, low} <= {word[23:0], word[31:15], word[16:0]};
    product <= a * {high, low};
  end

  (* rom_style = "block" *) reg [17:0] large_rom[0:2047];
  (* rom_style = "block" *) reg [8:0] small_rom[0:2047];
  (* ram_style = "block" *) reg [71:0] large_ram[0:511];
  (* ram_style = "block" *) reg [35:0] small_ram[0:511];
  integer i;
  initial for (i = 0; i < 2048; i = i + 1) large_rom[i] = i * i * 40503 + i >> 9;
  initial for (i = 0; i < 2048; i = i + 1) small_rom[i] = i * i * 40503 + i;

  reg [17:0] from_large_rom;
  reg [8:0] from_small_rom;
  reg [71:0] from_large_ram;
  reg [35:0] from_small_ram;
  always @(posedge aclk) begin
    if (write) large_ram[word[8:0]] <= {product, word[23:0]};
    if (write) small_ram[word[9:1]] <= product[35:0];
    {from_large_rom, from_small_rom} <= {large_rom[word[10:0]], small_rom[word[21:11]]};
    {from_large_ram, from_small_ram} <= {large_ram[word[30:22]], small_ram[word[31:23]]};
    s_axi_rdata <= {from_large_rom, from_small_rom} ^ from_small_ram[31:0] ^ from_small_ram[35:32]
        ^ from_large_ram[31:0] ^ from_large_ram[63:32] ^ from_large_ram[71:64];
  end
endmodule
