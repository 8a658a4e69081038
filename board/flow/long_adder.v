// A Yosys techmap rule: a long addition gets two carry chains, each about two thirds as long. The
// second starts by finding the carry out of the first for itself, two bits at a time.
(* techmap_celltype = "$alu" *)
module long_adder #(
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 128, B_WIDTH = 128, Y_WIDTH = 128
) (
    input wire [A_WIDTH-1:0] A,
    input wire [B_WIDTH-1:0] B,
    input wire CI, BI,
    output wire [Y_WIDTH-1:0] X, Y, CO
);
  wire _TECHMAP_FAIL_ = A_SIGNED || B_SIGNED;
  // The pairs fill whole CARRY4 cells.
  localparam PAIRS = 4 * ((Y_WIDTH + 2) / 13), LOW = 2 * PAIRS, SECOND = Y_WIDTH - PAIRS;

  wire [Y_WIDTH-1:0] a = A, b = B ^ {Y_WIDTH{BI}};
  assign X = a ^ b;

  // What each pair carries out if no carry comes in, and if one does. Their sum carries the same.
  wire [PAIRS-1:0] without, with_one;
  genvar i;
  for (i = 0; i < PAIRS; i = i + 1) begin
    assign without[i] = X[2*i+1] ? a[2*i] & b[2*i] : a[2*i+1];
    assign with_one[i] = X[2*i+1] ? a[2*i] | b[2*i] : a[2*i+1];
  end

  wire [LOW-1:0] first_half_sums;
  wire [SECOND-1:0] half_sums, sums, carries;
  \$alu #(.A_SIGNED(0), .B_SIGNED(0), .A_WIDTH(LOW), .B_WIDTH(LOW), .Y_WIDTH(LOW)) first (
      .A(a[LOW-1:0]), .B(b[LOW-1:0]), .CI(CI), .BI(1'b0),
      .X(first_half_sums), .Y(Y[LOW-1:0]), .CO(CO[LOW-1:0])
  );
  \$alu #(.A_SIGNED(0), .B_SIGNED(0), .A_WIDTH(SECOND), .B_WIDTH(SECOND), .Y_WIDTH(SECOND)) second (
      .A({a[Y_WIDTH-1:LOW], without}), .B({b[Y_WIDTH-1:LOW], with_one}), .CI(CI), .BI(1'b0),
      .X(half_sums), .Y(sums), .CO(carries)
  );
  assign {Y[Y_WIDTH-1:LOW], CO[Y_WIDTH-1:LOW]} = {sums[SECOND-1:PAIRS], carries[SECOND-1:PAIRS]};
endmodule
