// A multiplier with an accumulator. It takes a product in every cycle.
package Multiplier;

export Term(..), Multiplier_IFC(..), mkMultiplier;

import ConfigReg :: *;
import DReg      :: *;

// Whether a product begins a sum, or joins that of the cycle before.
typedef enum { Next, First } Term deriving (Bits, Eq);

interface Multiplier_IFC#(numeric type left, numeric type right, numeric type total);
   method Action put(Term term, Bit#(left) x, Bit#(right) y);
   // Two cycles after a put: its product, and the sum up to and including that.
   method Bit#(total) product;
   method Bit#(total) sum;
endinterface

module mkMultiplier(Multiplier_IFC#(left, right, total))
   provisos (Add#(left, right, both), Add#(spare, both, total));

   Reg#(Bit#(left))  rg_x       <- mkConfigRegU;
   Reg#(Bit#(right)) rg_y       <- mkConfigRegU;
   Reg#(Bit#(both))  rg_product <- mkConfigRegU;
   Reg#(Bit#(total)) rg_total   <- mkConfigRegU;

   Reg#(Bool) rg_loaded  <- mkDReg(False);
   Reg#(Bool) rg_joining <- mkDReg(False);
   Reg#(Bool) rg_joined  <- mkConfigReg(False);

   Bit#(total) new_total = extend(rg_product) + (rg_joined ? rg_total : 0);

   // Only once for each put: the proof takes a product that a register holds as given, and could
   // not tell that the same factors give it again.
   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_multiply (rg_loaded);
      rg_product <= primMul(rg_x, rg_y);
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_accumulate;
      rg_joined <= rg_joining;
      rg_total  <= new_total;
   endrule

   method Action put(Term term, Bit#(left) x, Bit#(right) y);
      rg_x       <= x;
      rg_y       <= y;
      rg_loaded  <= True;
      rg_joining <= term == Next;
   endmethod

   method product = extend(rg_product);
   method sum     = new_total;
endmodule

endpackage
