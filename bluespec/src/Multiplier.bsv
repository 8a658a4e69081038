// The multiplier's pipeline: registers and control around the stages of extracted/kernels.
// An operation needs the tiles for four cycles; a start within that time spoils the one before.
package Multiplier;

export mkMultiplier;

import ConfigReg :: *;

import Isa     :: *;
import Kernels :: *;
import Unit    :: *;

// The cycles after the start in which the first pass reaches the two stages that carry state.
Integer accumulate_cycle = 3;
Integer retire_cycle     = 4;

(* synthesize *)
module mkMultiplier(Unit_IFC#(MulRequest));
   Tags_IFC#(MultiplierDepth) tags <- mkTags;
   RWire#(MulRequest) rw_request <- mkRWire;

   // No stage has an enable or a reset: idle cycles compute on leftovers, which nothing reads.
   Reg#(MulRequest)    rg_operands   <- mkConfigRegU;
   Reg#(MulProducts)   rg_tiles      <- mkConfigRegU;
   Reg#(MulPass)       rg_columns    <- mkConfigRegU;
   Reg#(MulTotal)      rg_total      <- mkConfigRegU;
   Reg#(MulRetired)    rg_lower      <- mkConfigRegU;
   Reg#(MulFolded)     rg_folded     <- mkConfigRegU;
   Reg#(MulGathered)   rg_gathered   <- mkConfigRegU;
   Reg#(MulMerged)     rg_merged     <- mkConfigRegU;
   Reg#(MulHalves)     rg_halves     <- mkConfigRegU;
   Reg#(MulCandidates) rg_candidates <- mkConfigRegU;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_passes;
      rg_operands <= fromMaybe(mul_advance(rg_operands), rw_request.wget);
      rg_tiles    <= mul_tiles(rg_operands);
      rg_columns  <= mul_columns(rg_tiles);
      rg_total    <= mul_accumulate(tags.started(accumulate_cycle) ? unpack(0) : rg_total, rg_columns);
      rg_lower    <= mul_retire(tags.started(retire_cycle) ? unpack(0) : rg_lower, rg_total);
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_reduce;
      rg_folded     <= mul_fold(rg_total);
      rg_gathered   <= mul_gather(rg_lower, rg_folded);
      rg_merged     <= mul_merge(rg_gathered);
      rg_halves     <= mul_finish_low(rg_merged);
      rg_candidates <= mul_finish_high(rg_halves);
   endrule

   method Action start(MulRequest request, Destination tag);
      rw_request.wset(request);
      tags.enter(tag);
   endmethod

   method done  = tags.started(valueOf(MultiplierDepth));
   method tag   = tags.leaving;
   method value = mul_choose(rg_candidates).value;
endmodule

endpackage
