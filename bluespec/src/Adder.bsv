// The adder's pipeline: registers around the stages of extracted/kernels. It can start every cycle.
package Adder;

export mkAdder;

import ConfigReg :: *;

import Isa     :: *;
import Kernels :: *;
import Unit    :: *;

(* synthesize *)
module mkAdder(Unit_IFC#(AddRequest));
   Tags_IFC#(AdderDepth) tags <- mkTags;

   Reg#(AddOperands)   rg_operands   <- mkConfigRegU;
   Reg#(AddBegun)      rg_begun      <- mkConfigRegU;
   Reg#(AddHalves)     rg_halves     <- mkConfigRegU;
   Reg#(AddCandidates) rg_candidates <- mkConfigRegU;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_advance;
      rg_begun      <= add_low(rg_operands);
      rg_halves     <= add_middle(rg_begun);
      rg_candidates <= add_high(rg_halves);
   endrule

   method Action start(AddRequest request, Destination tag);
      rg_operands <= add_prepare(request);
      tags.enter(tag);
   endmethod

   method done  = tags.started(valueOf(AdderDepth));
   method tag   = tags.leaving;
   method value = add_choose(rg_candidates).value;
endmodule

endpackage
