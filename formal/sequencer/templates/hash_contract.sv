// What the hash unit promises: whenever `settled`, its state is `expected`. equiv.sha256 proves this
// and equiv.sequencer assumes it. `answer` stands for the compression of `expected` with the block.
module hash_contract (
    input wire CLK,
    input wire RST_N,
    input wire sets,
    input wire [255:0] value,
    input wire compresses,
    input wire [255:0] answer,
    output wire settled,
    output reg [255:0] expected,
    output reg known = 0,
    output reg [6:0] left
);
  assign settled = known && left == 0;
  always @(posedge CLK) begin
    known <= RST_N && (compresses ? settled && !sets : sets || known);
    expected <= sets ? value : compresses ? answer : expected;
    left <= sets ? 7'd0 : compresses ? 7'd66 : left - (left != 0);
  end
endmodule
