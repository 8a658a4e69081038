// The isolated signer. To the board design it is one more core, with a stream on package pins.
`default_nettype none

module k1_isolated (
    input wire aclk,
    input wire aresetn,
    output wire irq,

    input wire s_axi_awvalid,
    output wire s_axi_awready,
    input wire [11:0] s_axi_awaddr,
    input wire s_axi_wvalid,
    output wire s_axi_wready,
    input wire [31:0] s_axi_wdata,
    input wire [3:0] s_axi_wstrb,
    output wire s_axi_bvalid,
    input wire s_axi_bready,
    output wire [1:0] s_axi_bresp,
    input wire s_axi_arvalid,
    output wire s_axi_arready,
    input wire [11:0] s_axi_araddr,
    output wire s_axi_rvalid,
    input wire s_axi_rready,
    output wire [31:0] s_axi_rdata,
    output wire [1:0] s_axi_rresp,

    output wire stream_aclk,
    input wire stream_tvalid,
    output wire stream_tready,
    input wire [7:0] stream_tdata,
    input wire stream_tlast
);
  wire reset_n, locked, provision, has_room, message_write, post;
  wire [4:0] provision_address;
  wire [8:0] message_address;
  wire [16:0] state;
  wire [31:0] provision_data, message_data;

  assign s_axi_bresp = 2'd0;
  assign s_axi_rresp = 2'd0;

  k1_mailbox box (
      .clock(aclk), .aresetn(aresetn), .irq(irq),
      .awvalid(s_axi_awvalid), .awready(s_axi_awready), .awaddr(s_axi_awaddr),
      .wvalid(s_axi_wvalid), .wready(s_axi_wready), .wdata(s_axi_wdata), .wstrb(s_axi_wstrb),
      .bvalid(s_axi_bvalid), .bready(s_axi_bready),
      .arvalid(s_axi_arvalid), .arready(s_axi_arready), .araddr(s_axi_araddr),
      .rvalid(s_axi_rvalid), .rready(s_axi_rready), .rdata(s_axi_rdata),
      .locked(locked), .enclave_reset_n(reset_n),
      .provision(provision), .provision_address(provision_address), .provision_data(provision_data),
      .has_room(has_room), .message_write(message_write), .message_address(message_address),
      .message_data(message_data), .post(post), .state(state)
  );

  k1_enclave enclave (
      .clock(aclk), .reset_n(reset_n), .locked(locked),
      .provision(provision), .provision_address(provision_address), .provision_data(provision_data),
      .has_room(has_room), .message_write(message_write), .message_address(message_address),
      .message_data(message_data), .post(post), .state(state),
      .stream_aclk(stream_aclk), .stream_tvalid(stream_tvalid), .stream_tready(stream_tready),
      .stream_tdata(stream_tdata), .stream_tlast(stream_tlast)
  );
endmodule

`default_nettype wire
