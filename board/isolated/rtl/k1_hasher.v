// SHA-256 of each packet of an AXI4-Stream of bytes: the padding of FIPS 180-4, 5.1.1, around the
// signing core's own compression function.
`default_nettype none

module k1_hasher (
    input wire clock,
    input wire reset_n,

    input wire tvalid,
    output wire tready,
    input wire [7:0] tdata,
    input wire tkeep,  // low for a beat without a byte
    input wire tlast,

    // The digest and the length stay from `done` until `restart`.
    output wire done,
    input wire restart,
    output reg [47:0] length,
    input wire [2:0] index,
    output wire [31:0] word  // bytes 4 index to 4 index + 3 of the digest, the first lowest
);
  localparam [255:0] INITIAL_STATE = {
    128'h6a09e667_bb67ae85_3c6ef372_a54ff53a, 128'h510e527f_9b05688c_1f83d9ab_5be0cd19
  };
  localparam [6:0] COMPRESSION_CYCLES = 7'd67, LENGTH_AT = 7'd56;

  reg starting, taking, marking, zeroing, counting, ending, finished;
  reg [511:0] block;
  reg [6:0] filled, cycles_left;
  reg compresses;
  wire [255:0] state;

  wire full = filled[6], idle = cycles_left == 7'd0;
  wire takes = tvalid && tready, at_length = filled == LENGTH_AT;
  wire shifts = !full && (taking && tvalid && tkeep || marking || zeroing && !at_length || counting);
  wire [63:0] bits = {13'd0, length, 3'd0};
  wire [7:0] length_byte = bits[{~filled[2:0], 3'd0}+:8];
  wire [31:0] lane = state[{~index, 5'd0}+:32];

  assign tready = taking && !full;
  assign done = finished;
  assign word = {lane[7:0], lane[15:8], lane[23:16], lane[31:24]};

  always @(posedge clock) begin
    starting <= !reset_n || finished && restart;
    taking <= reset_n && (taking ? !(takes && tlast) : starting);
    marking <= reset_n && (marking ? full : takes && tlast);
    zeroing <= reset_n && (zeroing ? !at_length : marking && !full);
    counting <= reset_n && (counting ? !full : zeroing && at_length);
    ending <= reset_n && (ending ? full || !idle : counting && full);
    finished <= reset_n && (finished ? !restart : ending && !full && idle);

    if (shifts) block <= {block[503:0], taking ? tdata : counting ? length_byte : {marking, 7'd0}};
    compresses <= reset_n && full && idle && !compresses;
    if (starting || compresses) filled <= 7'd0;
    else if (shifts) filled <= filled + 7'd1;
    if (starting) cycles_left <= 7'd0;
    else if (compresses) cycles_left <= COMPRESSION_CYCLES;
    else if (!idle) cycles_left <= cycles_left - 7'd1;
    if (starting) length <= 48'd0;
    else if (takes && tkeep) length <= length + 48'd1;
  end

  mkSha256 sha256 (
      .CLK(clock), .RST_N(reset_n),
      .EN_set_state(starting), .set_state_value(INITIAL_STATE),
      .EN_compress(compresses),
      .compress_first_half(block[511:256]), .compress_second_half(block[255:0]),
      .state(state)
  );
endmodule

`default_nettype wire
