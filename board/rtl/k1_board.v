// The board design: the PS7, and a core on its port GP0. A build puts its core's module
// in place of K1_CORE.
//
// The processor's pins and memory are set up by the boot firmware, so only a core with pins of its
// own gives the design ports. Port GP1 gets a bridge to nothing, so that it answers too.
`default_nettype none

module k1_board;
  localparam [31:0] CORE_ADDRESS = 32'h43c0_0000;

  wire [3:0] fabric_clocks, fabric_resets_n;
  wire unused = &{fabric_clocks[3:1], fabric_resets_n[3:1]};
  wire clock, irq;
  BUFG clock_buffer (.I(fabric_clocks[0]), .O(clock));

  // The PS7's reset is asynchronous. Configuration clears these flip-flops, so the design starts
  // with a reset even if the loader gives none.
  (* ASYNC_REG = "TRUE" *) reg [3:0] reset_chain_n = 4'd0;
  always @(posedge clock) reset_chain_n <= {reset_chain_n[2:0], fabric_resets_n[0]};
  wire reset_n = reset_chain_n[3];

  wire gp0_awvalid, gp0_awready, gp0_wvalid, gp0_wready, gp0_wlast, gp0_bvalid, gp0_bready,
      gp0_arvalid, gp0_arready, gp0_rvalid, gp0_rready, gp0_rlast;
  wire [1:0] gp0_awsize, gp0_awburst, gp0_bresp, gp0_arsize, gp0_arburst, gp0_rresp;
  wire [3:0] gp0_awlen, gp0_wstrb, gp0_arlen;
  wire [11:0] gp0_awid, gp0_bid, gp0_arid, gp0_rid;
  wire [31:0] gp0_awaddr, gp0_wdata, gp0_araddr, gp0_rdata;

  wire gp1_awvalid, gp1_awready, gp1_wvalid, gp1_wready, gp1_wlast, gp1_bvalid, gp1_bready,
      gp1_arvalid, gp1_arready, gp1_rvalid, gp1_rready, gp1_rlast;
  wire [1:0] gp1_awsize, gp1_awburst, gp1_bresp, gp1_arsize, gp1_arburst, gp1_rresp;
  wire [3:0] gp1_awlen, gp1_wstrb, gp1_arlen;
  wire [11:0] gp1_awid, gp1_bid, gp1_arid, gp1_rid;
  wire [31:0] gp1_awaddr, gp1_wdata, gp1_araddr, gp1_rdata;

  wire core_awvalid, core_awready, core_wvalid, core_wready, core_bvalid, core_bready, core_arvalid,
      core_arready, core_rvalid, core_rready;
  wire [1:0] core_bresp, core_rresp;
  wire [3:0] core_wstrb;
  wire [11:0] core_awaddr, core_araddr;
  wire [31:0] core_wdata, core_rdata;

  PS7 processor (
      .FCLKCLK(fabric_clocks), .FCLKRESETN(fabric_resets_n),
      .MAXIGP0ACLK(clock),
      .MAXIGP0AWVALID(gp0_awvalid), .MAXIGP0AWREADY(gp0_awready), .MAXIGP0AWID(gp0_awid),
      .MAXIGP0AWADDR(gp0_awaddr), .MAXIGP0AWLEN(gp0_awlen), .MAXIGP0AWSIZE(gp0_awsize),
      .MAXIGP0AWBURST(gp0_awburst),
      .MAXIGP0WVALID(gp0_wvalid), .MAXIGP0WREADY(gp0_wready), .MAXIGP0WDATA(gp0_wdata),
      .MAXIGP0WSTRB(gp0_wstrb), .MAXIGP0WLAST(gp0_wlast),
      .MAXIGP0BVALID(gp0_bvalid), .MAXIGP0BREADY(gp0_bready), .MAXIGP0BID(gp0_bid),
      .MAXIGP0BRESP(gp0_bresp),
      .MAXIGP0ARVALID(gp0_arvalid), .MAXIGP0ARREADY(gp0_arready), .MAXIGP0ARID(gp0_arid),
      .MAXIGP0ARADDR(gp0_araddr), .MAXIGP0ARLEN(gp0_arlen), .MAXIGP0ARSIZE(gp0_arsize),
      .MAXIGP0ARBURST(gp0_arburst),
      .MAXIGP0RVALID(gp0_rvalid), .MAXIGP0RREADY(gp0_rready), .MAXIGP0RID(gp0_rid),
      .MAXIGP0RDATA(gp0_rdata), .MAXIGP0RRESP(gp0_rresp), .MAXIGP0RLAST(gp0_rlast),
      .MAXIGP1ACLK(clock),
      .MAXIGP1AWVALID(gp1_awvalid), .MAXIGP1AWREADY(gp1_awready), .MAXIGP1AWID(gp1_awid),
      .MAXIGP1AWADDR(gp1_awaddr), .MAXIGP1AWLEN(gp1_awlen), .MAXIGP1AWSIZE(gp1_awsize),
      .MAXIGP1AWBURST(gp1_awburst),
      .MAXIGP1WVALID(gp1_wvalid), .MAXIGP1WREADY(gp1_wready), .MAXIGP1WDATA(gp1_wdata),
      .MAXIGP1WSTRB(gp1_wstrb), .MAXIGP1WLAST(gp1_wlast),
      .MAXIGP1BVALID(gp1_bvalid), .MAXIGP1BREADY(gp1_bready), .MAXIGP1BID(gp1_bid),
      .MAXIGP1BRESP(gp1_bresp),
      .MAXIGP1ARVALID(gp1_arvalid), .MAXIGP1ARREADY(gp1_arready), .MAXIGP1ARID(gp1_arid),
      .MAXIGP1ARADDR(gp1_araddr), .MAXIGP1ARLEN(gp1_arlen), .MAXIGP1ARSIZE(gp1_arsize),
      .MAXIGP1ARBURST(gp1_arburst),
      .MAXIGP1RVALID(gp1_rvalid), .MAXIGP1RREADY(gp1_rready), .MAXIGP1RID(gp1_rid),
      .MAXIGP1RDATA(gp1_rdata), .MAXIGP1RRESP(gp1_rresp), .MAXIGP1RLAST(gp1_rlast),
      // Interrupt 61, which a device tree calls shared interrupt 29. It is a level, active high.
      .IRQF2P({19'd0, irq})
  );

  k1_bridge gp0 (
      .awvalid(gp0_awvalid), .awready(gp0_awready), .awid(gp0_awid), .awaddr(gp0_awaddr),
      .awlen(gp0_awlen), .awsize(gp0_awsize), .awburst(gp0_awburst),
      .wvalid(gp0_wvalid), .wready(gp0_wready), .wdata(gp0_wdata), .wstrb(gp0_wstrb),
      .wlast(gp0_wlast),
      .bvalid(gp0_bvalid), .bready(gp0_bready), .bid(gp0_bid), .bresp(gp0_bresp),
      .arvalid(gp0_arvalid), .arready(gp0_arready), .arid(gp0_arid), .araddr(gp0_araddr),
      .arlen(gp0_arlen), .arsize(gp0_arsize), .arburst(gp0_arburst),
      .rvalid(gp0_rvalid), .rready(gp0_rready), .rid(gp0_rid), .rdata(gp0_rdata),
      .rresp(gp0_rresp), .rlast(gp0_rlast),
      .core_awvalid(core_awvalid), .core_awready(core_awready),
      .core_awaddr(core_awaddr),
      .core_wvalid(core_wvalid), .core_wready(core_wready),
      .core_wdata(core_wdata), .core_wstrb(core_wstrb),
      .core_bvalid(core_bvalid), .core_bready(core_bready),
      .core_bresp(core_bresp),
      .core_arvalid(core_arvalid), .core_arready(core_arready),
      .core_araddr(core_araddr),
      .core_rvalid(core_rvalid), .core_rready(core_rready),
      .core_rdata(core_rdata), .core_rresp(core_rresp),
      .clock(clock), .reset_n(reset_n), .window(CORE_ADDRESS[31:12])
  );

  K1_CORE core (
      .s_axi_awvalid(core_awvalid), .s_axi_awready(core_awready),
      .s_axi_awaddr(core_awaddr),
      .s_axi_wvalid(core_wvalid), .s_axi_wready(core_wready),
      .s_axi_wdata(core_wdata), .s_axi_wstrb(core_wstrb),
      .s_axi_bvalid(core_bvalid), .s_axi_bready(core_bready),
      .s_axi_bresp(core_bresp),
      .s_axi_arvalid(core_arvalid), .s_axi_arready(core_arready),
      .s_axi_araddr(core_araddr),
      .s_axi_rvalid(core_rvalid), .s_axi_rready(core_rready),
      .s_axi_rdata(core_rdata), .s_axi_rresp(core_rresp),
      .aclk(clock), .aresetn(reset_n), .irq(irq)
  );

  // Its window lies outside GP1's addresses. Were it ever hit, these ties would answer at once.
  k1_bridge gp1 (
      .awvalid(gp1_awvalid), .awready(gp1_awready), .awid(gp1_awid), .awaddr(gp1_awaddr),
      .awlen(gp1_awlen), .awsize(gp1_awsize), .awburst(gp1_awburst),
      .wvalid(gp1_wvalid), .wready(gp1_wready), .wdata(gp1_wdata), .wstrb(gp1_wstrb),
      .wlast(gp1_wlast),
      .bvalid(gp1_bvalid), .bready(gp1_bready), .bid(gp1_bid), .bresp(gp1_bresp),
      .arvalid(gp1_arvalid), .arready(gp1_arready), .arid(gp1_arid), .araddr(gp1_araddr),
      .arlen(gp1_arlen), .arsize(gp1_arsize), .arburst(gp1_arburst),
      .rvalid(gp1_rvalid), .rready(gp1_rready), .rid(gp1_rid), .rdata(gp1_rdata),
      .rresp(gp1_rresp), .rlast(gp1_rlast),
      .core_awready(1'b1), .core_wready(1'b1), .core_bvalid(1'b1), .core_bresp(2'd0),
      .core_arready(1'b1), .core_rvalid(1'b1), .core_rdata(32'd0), .core_rresp(2'd0),
      .core_awvalid(), .core_awaddr(), .core_wvalid(), .core_wdata(), .core_wstrb(), .core_bready(),
      .core_arvalid(), .core_araddr(), .core_rready(),
      .clock(clock), .reset_n(reset_n), .window(CORE_ADDRESS[31:12])
  );
endmodule

`default_nettype wire
