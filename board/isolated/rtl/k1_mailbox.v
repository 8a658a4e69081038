// All that the ARM can reach of the isolated signer: an AXI4-Lite slave with the registers of
// host/isolated/k1isolated_mailbox.h, the lock, and 16 messages of 512 words in block RAM.
`default_nettype none

module k1_mailbox (
    input wire clock,
    input wire aresetn,

    input wire awvalid,
    output wire awready,
    input wire [11:0] awaddr,
    input wire wvalid,
    output wire wready,
    input wire [31:0] wdata,
    input wire [3:0] wstrb,
    output reg bvalid,
    input wire bready,
    input wire arvalid,
    output wire arready,
    input wire [11:0] araddr,
    output reg rvalid,
    input wire rready,
    output reg [31:0] rdata,
    output wire irq,

    // Only configuration opens the lock. Once it is shut, the ARM's reset ends at the bus.
    output reg locked = 1'b0,
    output reg enclave_reset_n = 1'b0,
    output reg provision = 1'b0,
    output reg [4:0] provision_address = 5'd0,
    output reg [31:0] provision_data = 32'd0,

    output wire has_room,
    input wire message_write,
    input wire [8:0] message_address,
    input wire [31:0] message_data,
    input wire post,
    input wire [16:0] state
);
  localparam [31:0] IDENTITY_WORD = "K1IS", VERSION_WORD = 32'h0001_0000, LOCK_WORD = "LOCK";
  localparam [11:0] IDENTITY = 12'h000, VERSION = 12'h004, STATE = 12'h008, LOCK = 12'h00c;
  localparam [11:0] WAITING = 12'h010, OLDEST = 12'h014, ACKNOWLEDGE = 12'h018, PROVISION = 12'h100;

  reg has_address, has_data, is_whole, reading, reads_message;
  reg [11:2] write_at, read_at;
  reg [31:0] word;
  reg [2:0] read_bank;
  reg [31:0] oldest = 32'd0;
  reg [4:0] waiting = 5'd0;
  reg [3:0] newest = 4'd0;

  wire writing = aresetn && has_address && has_data && !bvalid, writes = writing && is_whole;
  wire [11:0] write_offset = {write_at, 2'd0}, read_offset = {read_at, 2'd0};
  wire provides = writes && !locked && write_offset[11:7] == PROVISION[11:7];
  wire frees = writes && write_offset == ACKNOWLEDGE && word == oldest && irq;
  wire posts = post && has_room;
  wire [255:0] bank_words;
  wire unused = &{awaddr[1:0], araddr[1:0]};

  assign awready = !has_address;
  assign wready = !has_data;
  assign arready = !reading && !rvalid;
  assign irq = waiting != 5'd0;
  assign has_room = !waiting[4];

  always @(posedge clock) begin
    has_address <= aresetn && (has_address ? !writing : awvalid);
    has_data <= aresetn && (has_data ? !writing : wvalid);
    bvalid <= aresetn && (bvalid ? !bready : writing);
    if (awready) write_at <= awaddr[11:2];
    // It carries the key, so it is zeroed once used.
    if (!aresetn || writing) word <= 32'd0;
    else if (wvalid && wready) {is_whole, word} <= {&wstrb, wdata};

    locked <= locked || writes && write_offset == LOCK && word == LOCK_WORD;
    enclave_reset_n <= aresetn || locked;
    {provision, provision_address, provision_data} <= provides ? {1'b1, write_at[6:2], word} : 38'd0;

    if (!enclave_reset_n) {oldest, waiting, newest} <= 41'd0;
    else begin
      waiting <= waiting + {4'd0, posts} - {4'd0, frees};
      if (frees) oldest <= oldest + 32'd1;
      if (posts) newest <= newest + 4'd1;
    end

    reading <= aresetn && arvalid && arready;
    rvalid <= aresetn && (rvalid ? !rready : reading);
    {read_at, read_bank, reads_message} <= {araddr[11:2], oldest[3:1], araddr[11] && irq};
    if (!aresetn || rvalid && rready) rdata <= 32'd0;
    else if (reading && reads_message) rdata <= bank_words[{read_bank, 5'd0}+:32];
    else if (reading)
      case (read_offset)
        IDENTITY: rdata <= IDENTITY_WORD;
        VERSION: rdata <= VERSION_WORD;
        STATE: rdata <= {15'd0, state};
        LOCK: rdata <= {31'd0, locked};
        WAITING: rdata <= {27'd0, waiting};
        OLDEST: rdata <= oldest;
        default: rdata <= 32'd0;
      endcase
  end

  genvar index;
  for (index = 0; index < 8; index = index + 1) begin : banks
    k1_words bank (
        .clock(clock), .write(message_write && has_room && newest[3:1] == index),
        .write_address({newest[0], message_address}), .write_data(message_data),
        .address({oldest[0], araddr[10:2]}), .data(bank_words[32*index+:32])
    );
  end
endmodule

`default_nettype wire
