// All that the ARM must not reach: the soft core with its memories, the signing core and the frames.
// The soft core is the only master here. firmware/hardware.h names the same regions and registers.
`default_nettype none

module k1_enclave (
    input wire clock,
    input wire reset_n,
    input wire locked,

    // Until the lock, the words that provision it.
    input wire provision,
    input wire [4:0] provision_address,
    input wire [31:0] provision_data,

    // The message that it is writing into the mailbox, and what it says of itself.
    input wire has_room,
    output wire message_write,
    output wire [8:0] message_address,
    output wire [31:0] message_data,
    output wire post,
    output wire [16:0] state,

    output wire stream_aclk,
    input wire stream_tvalid,
    output wire stream_tready,
    input wire [7:0] stream_tdata,
    input wire stream_tlast
);
  localparam [2:0] ROM = 3'd0, RAM = 3'd1, CORE = 3'd2, QUEUE = 3'd3;
  localparam [2:0] MESSAGE = 3'd4, PROVISION = 3'd5, DIGEST = 3'd6, CONTROL = 3'd7;
  // The registers of CONTROL that are written. Reading gives the flags, or the time.
  localparam [2:0] STATE = 3'd0, POST = 3'd1, POP = 3'd2;
  localparam [2:0] HASH_BYTE = 3'd3, HASH_END = 3'd4, HASH_RESTART = 3'd5;

  wire valid, trap;
  wire [31:0] address, wdata;
  wire [3:0] wstrb;
  reg began, ready;
  reg [31:0] rdata;

  k1_soft_core cpu (
      .clk(clock), .resetn(reset_n), .trap(trap),
      .mem_valid(valid), .mem_ready(ready), .mem_addr(address),
      .mem_wdata(wdata), .mem_wstrb(wstrb), .mem_rdata(rdata)
  );

  // An access reads first, and writes as it ends. So a part of a word is merged with the rest here.
  wire [2:0] region = address[18:16], register = address[4:2];
  wire is_write = wstrb != 4'd0, begins = valid && !began && !ready, writes = ready && is_write;
  wire controls = writes && region == CONTROL;
  wire [31:0] mask = {{8{wstrb[3]}}, {8{wstrb[2]}}, {8{wstrb[1]}}, {8{wstrb[0]}}};

  wire [31:0] rom_data, ram_data, core_rdata, queue_data, provision_word, digest_word;
  wire [55:0] microseconds;
  wire has_entry, hash_is_done, hash_ready;
  reg [15:0] told;
  reg hash_valid, hash_ends;
  reg [7:0] hash_byte;

  reg core_awvalid, core_wvalid, core_arvalid;
  wire core_awready, core_wready, core_arready, core_bvalid, core_rvalid, core_irq;
  wire [1:0] core_bresp, core_rresp;
  wire ends = began && (region != CORE || core_bvalid || core_rvalid);

  assign message_write = writes && region == MESSAGE;
  assign message_address = address[10:2];
  assign message_data = message_write ? wdata : 32'd0;
  assign post = controls && register == POST;
  assign state = {trap, told};

  always @(posedge clock) begin
    began <= reset_n && (began ? !ends : begins);
    ready <= reset_n && ends;
    core_awvalid <= reset_n && (core_awvalid ? !core_awready : begins && region == CORE && is_write);
    core_wvalid <= reset_n && (core_wvalid ? !core_wready : begins && region == CORE && is_write);
    core_arvalid <= reset_n && (core_arvalid ? !core_arready : begins && region == CORE && !is_write);

    case (region)
      ROM: rdata <= rom_data;
      RAM: rdata <= ram_data;
      CORE: rdata <= core_rdata;
      QUEUE: rdata <= queue_data;
      PROVISION: rdata <= provision_word;
      DIGEST: rdata <= digest_word;
      default:
      rdata <= register[0] ? microseconds[31:0] : {28'd0, hash_is_done, has_entry, has_room, locked};
    endcase

    if (!reset_n) told <= 16'd0;
    else if (controls && register == STATE) told <= wdata[15:0];
    // The hasher takes a byte long before the soft core can write the next.
    if (controls && (register == HASH_BYTE || register == HASH_END)) begin
      {hash_valid, hash_ends, hash_byte} <= {1'b1, register == HASH_END, wdata[7:0]};
    end else if (hash_ready || !reset_n) hash_valid <= 1'b0;
  end

  k1_firmware rom (.clock(clock), .address(address[13:2]), .data(rom_data));

  k1_words ram (
      .clock(clock), .write(writes && region == RAM), .write_address(address[11:2]),
      .write_data(wdata & mask | rdata & ~mask), .address(address[11:2]), .data(ram_data)
  );

  // After the lock, the firmware writes here to wipe what it was given.
  k1_words provisions (
      .clock(clock), .write(locked ? writes && region == PROVISION : provision),
      .write_address({5'd0, locked ? address[6:2] : provision_address}),
      .write_data(locked ? wdata : provision_data), .address(address[11:2]), .data(provision_word)
  );

  mkK1Core core (
      .s_axi_awvalid(core_awvalid), .s_axi_awready(core_awready), .s_axi_awaddr(address[11:0]),
      .s_axi_wvalid(core_wvalid), .s_axi_wready(core_wready),
      .s_axi_wdata(wdata), .s_axi_wstrb(wstrb),
      .s_axi_bvalid(core_bvalid), .s_axi_bready(1'b1), .s_axi_bresp(core_bresp),
      .s_axi_arvalid(core_arvalid), .s_axi_arready(core_arready), .s_axi_araddr(address[11:0]),
      .s_axi_rvalid(core_rvalid), .s_axi_rready(1'b1),
      .s_axi_rdata(core_rdata), .s_axi_rresp(core_rresp),
      .aclk(clock), .aresetn(reset_n), .irq(core_irq)
  );

  // No frame is taken before the lock.
  reg is_streaming = 1'b0;
  always @(posedge clock) is_streaming <= locked;

  k1_frames frames (
      .clock(clock), .reset_n(is_streaming),
      .stream_aclk(stream_aclk), .stream_tvalid(stream_tvalid), .stream_tready(stream_tready),
      .stream_tdata(stream_tdata), .stream_tlast(stream_tlast),
      .microseconds(microseconds), .has_entry(has_entry),
      .address(address[5:2]), .data(queue_data), .pop(controls && register == POP)
  );

  // The firmware's own SHA-256, for the log's tree and for its generator.
  wire [47:0] hash_length;
  k1_hasher hasher (
      .clock(clock), .reset_n(reset_n),
      .tvalid(hash_valid), .tready(hash_ready), .tdata(hash_byte),
      .tkeep(!hash_ends), .tlast(hash_ends),
      .done(hash_is_done), .restart(controls && register == HASH_RESTART),
      .length(hash_length), .index(register), .word(digest_word)
  );

  wire unused = &{
    address[31:19], address[15:14], microseconds[55:32], hash_length,
    core_irq, core_bresp, core_rresp
  };
endmodule

`default_nettype wire
