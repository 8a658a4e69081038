// From an AXI3 port of the PS7 to an AXI4-Lite core in a window of 4 KiB, a beat at a time.
//
// An access that is never answered hangs the processor, and an error response aborts it. So every
// address is answered: outside the window, reads give zero and writes are dropped. Reads and writes
// proceed independently, one burst of each at a time, and no input reaches an output in its cycle.
`default_nettype none

module k1_bridge (
    input wire clock,
    input wire reset_n,
    input wire [31:12] window,  // constant

    input wire awvalid,
    output wire awready,
    input wire [11:0] awid,
    input wire [31:0] awaddr,
    input wire [3:0] awlen,
    input wire [1:0] awsize,
    input wire [1:0] awburst,
    input wire wvalid,
    output wire wready,
    input wire [31:0] wdata,
    input wire [3:0] wstrb,
    input wire wlast,
    output reg bvalid,
    input wire bready,
    output wire [11:0] bid,
    output reg [1:0] bresp,
    input wire arvalid,
    output wire arready,
    input wire [11:0] arid,
    input wire [31:0] araddr,
    input wire [3:0] arlen,
    input wire [1:0] arsize,
    input wire [1:0] arburst,
    output reg rvalid,
    input wire rready,
    output wire [11:0] rid,
    output reg [31:0] rdata,
    output reg [1:0] rresp,
    output wire rlast,

    output reg core_awvalid,
    input wire core_awready,
    output wire [11:0] core_awaddr,
    output reg core_wvalid,
    input wire core_wready,
    output wire [31:0] core_wdata,
    output reg [3:0] core_wstrb,
    input wire core_bvalid,
    output wire core_bready,
    input wire [1:0] core_bresp,
    output reg core_arvalid,
    input wire core_arready,
    output wire [11:0] core_araddr,
    input wire core_rvalid,
    output wire core_rready,
    input wire [31:0] core_rdata,
    input wire [1:0] core_rresp
);
  // The core is asked only when there is room for its answer.
  assign core_bready = 1'b1;
  assign core_rready = 1'b1;

  wire write_held, write_in_window, unused_write_last;
  reg beat_held, beat_is_last, writing;
  wire write_begins = write_held && beat_held && !writing && !bvalid;
  wire write_ends = writing && (core_bvalid || !write_in_window);
  assign wready = !beat_held;
  // Data may come before its address, and the core must not see a beat that is meant for another.
  reg [31:0] beat;
  assign core_wdata = core_wvalid ? beat : 32'd0;

  k1_burst write_burst (
      .clock(clock), .reset_n(reset_n), .window(window),
      .valid(awvalid), .ready(awready), .id(awid), .address(awaddr),
      .length(awlen), .size(awsize), .kind(awburst),
      .advance(write_ends), .finish(bvalid && bready),
      .held(write_held), .held_id(bid), .in_window(write_in_window), .offset(core_awaddr),
      .last(unused_write_last)
  );

  always @(posedge clock) begin
    beat_held <= reset_n && (beat_held ? !write_ends : wvalid);
    writing <= reset_n && (writing ? !write_ends : write_begins);
    core_awvalid <= reset_n && (core_awvalid ? !core_awready : write_begins && write_in_window);
    core_wvalid <= reset_n && (core_wvalid ? !core_wready : write_begins && write_in_window);
    bvalid <= reset_n && (bvalid ? !bready : write_ends && beat_is_last);

    // The data registers are zeroed once used: they carry words of keys and of shared secrets.
    if (!reset_n || write_ends) beat <= 32'd0;
    else if (wvalid && wready) beat <= wdata;
    if (wready) {core_wstrb, beat_is_last} <= {wstrb, wlast};

    // A burst fails if any of its beats does.
    if (!write_held) bresp <= 2'd0;
    else if (write_ends && write_in_window) bresp <= bresp | core_bresp;
  end

  wire read_held, read_in_window;
  reg reading;
  wire read_begins = read_held && !reading && !rvalid;
  wire read_ends = reading && (core_rvalid || !read_in_window);

  k1_burst read_burst (
      .clock(clock), .reset_n(reset_n), .window(window),
      .valid(arvalid), .ready(arready), .id(arid), .address(araddr),
      .length(arlen), .size(arsize), .kind(arburst),
      .advance(rvalid && rready), .finish(rvalid && rready && rlast),
      .held(read_held), .held_id(rid), .in_window(read_in_window), .offset(core_araddr),
      .last(rlast)
  );

  always @(posedge clock) begin
    reading <= reset_n && (reading ? !read_ends : read_begins);
    core_arvalid <= reset_n && (core_arvalid ? !core_arready : read_begins && read_in_window);
    rvalid <= reset_n && (rvalid ? !rready : read_ends);

    if (!reset_n || rvalid && rready) {rresp, rdata} <= 34'd0;
    else if (read_ends && read_in_window) {rresp, rdata} <= {core_rresp, core_rdata};
  end
endmodule

`default_nettype wire
