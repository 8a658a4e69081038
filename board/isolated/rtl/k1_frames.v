// Hashes each frame of the stream, and queues an entry for the firmware: `queued_frame` of
// firmware/hardware.h. A frame that finds the queue full is counted in the next entry.
//
// Time passes in rounds of 32 cycles, of which the last 16 may each write a word of an entry. A frame
// takes one round whether it is queued or not, so the stream's pace never depends on the firmware.
`default_nettype none

module k1_frames (
    input wire clock,
    input wire reset_n,

    output wire stream_aclk,
    input wire stream_tvalid,
    output wire stream_tready,
    input wire [7:0] stream_tdata,
    input wire stream_tlast,

    output reg [55:0] microseconds,  // since the reset
    output wire has_entry,
    input wire [3:0] address,
    output wire [31:0] data,  // that word of the oldest entry, a cycle later
    input wire pop
);
  localparam [6:0] CYCLES_A_MICROSECOND = 7'd100;

  wire tvalid, tready, tlast, done;
  wire [7:0] tdata;
  wire [31:0] digest_word;
  wire [47:0] length;

  reg [6:0] cycles, waiting;
  reg [5:0] oldest, newest;
  reg [4:0] index;
  // What this round does. An entry that is written without a frame only tells of dropped ones.
  reg has_frame, writes, has_untold_drops;
  reg [55:0] stamp;
  reg [47:0] dropped_frames, dropped_bytes;
  reg [31:0] written;
  reg [9:0] written_at;
  reg is_written;

  wire round_ends = index == 5'd31, frame_ends = round_ends && has_frame;
  wire drops = frame_ends && !writes, pops = pop && has_entry;
  wire pushes = is_written && written_at[3:0] == 4'd15;
  wire entry_begins = index == 5'd15;
  wire [255:0] numbers = {
    {16'd0, dropped_bytes}, {16'd0, dropped_frames}, {8'd0, stamp}, {16'd0, has_frame ? length : 48'd0}
  };
  assign has_entry = waiting != 7'd0;

  always @(posedge clock) begin
    if (!reset_n) begin
      {cycles, microseconds, waiting, oldest, newest, index} <= 87'd0;
      {has_frame, writes, has_untold_drops, dropped_frames, dropped_bytes} <= 99'd0;
    end else begin
      cycles <= cycles == CYCLES_A_MICROSECOND - 7'd1 ? 7'd0 : cycles + 7'd1;
      if (cycles == 7'd0) microseconds <= microseconds + 56'd1;
      index <= index + 5'd1;
      if (entry_begins) {has_frame, writes} <= {done, !waiting[6] && (done || has_untold_drops)};
      else if (round_ends) {has_frame, writes} <= 2'd0;
      has_untold_drops <= drops || has_untold_drops && !writes;
      if (drops) {dropped_frames, dropped_bytes} <= {dropped_frames + 48'd1, dropped_bytes + length};
      waiting <= waiting + {6'd0, pushes} - {6'd0, pops};
      if (pushes) newest <= newest + 6'd1;
      if (pops) oldest <= oldest + 6'd1;
    end
    if (entry_begins) stamp <= microseconds;
    written <= index[3] ? numbers[{index[2:0], 5'd0}+:32] : digest_word;
    {is_written, written_at} <= {reset_n && writes, newest, index[3:0]};
  end

  k1_stream_pins pins (
      .clock(clock), .reset_n(reset_n),
      .stream_aclk(stream_aclk), .stream_tvalid(stream_tvalid), .stream_tready(stream_tready),
      .stream_tdata(stream_tdata), .stream_tlast(stream_tlast),
      .tvalid(tvalid), .tready(tready), .tdata(tdata), .tlast(tlast)
  );

  k1_hasher hasher (
      .clock(clock), .reset_n(reset_n),
      .tvalid(tvalid), .tready(tready), .tdata(tdata), .tkeep(1'b1), .tlast(tlast),
      .done(done), .restart(frame_ends), .length(length), .index(index[2:0]), .word(digest_word)
  );

  k1_words queue (
      .clock(clock), .write(is_written), .write_address(written_at), .write_data(written),
      .address({oldest, address}), .data(data)
  );
endmodule

`default_nettype wire
