// 1,024 words of block RAM. A word that is read while it is written gives its old value.
`default_nettype none

module k1_words (
    input wire clock,
    input wire write,
    input wire [9:0] write_address,
    input wire [31:0] write_data,
    input wire [9:0] address,
    output reg [31:0] data
);
  (* ram_style = "block" *) reg [31:0] memory[0:1023];

  always @(posedge clock) begin
    if (write) memory[write_address] <= write_data;
    data <= memory[address];
  end
endmodule

`default_nettype wire
