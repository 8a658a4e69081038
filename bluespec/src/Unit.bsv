// What the arithmetic units share: their interface, and the tags that travel beside the data.
package Unit;

export Unit_IFC(..), Tags_IFC(..), mkTags;

import ConfigReg :: *;
import Vector    :: *;

import Isa :: *;

// A fixed number of cycles after `start`, `done` holds for one cycle with that tag and the value.
(* always_ready *)
interface Unit_IFC#(type request_type);
   method Action start(request_type request, Destination tag);
   method Bool done;
   method Destination tag;
   method Word value;
endinterface

interface Tags_IFC#(numeric type depth);
   method Action enter(Destination tag);
   // Whether an operation started this many cycles ago, from 1 to `depth`.
   method Bool started(Integer cycles_ago);
   method Destination leaving;
endinterface

module mkTags(Tags_IFC#(depth));
   Reg#(Vector#(depth, Bool))        rg_started <- mkConfigReg(replicate(False));
   Reg#(Vector#(depth, Destination)) rg_tags    <- mkConfigRegU;
   RWire#(Destination)               rw_entered <- mkRWire;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_shift;
      rg_started <= shiftInAt0(rg_started, isValid(rw_entered.wget));
      rg_tags    <= shiftInAt0(rg_tags, validValue(rw_entered.wget));
   endrule

   method enter = rw_entered.wset;
   method started(cycles_ago) = rg_started[cycles_ago - 1];
   method leaving = rg_tags[valueOf(depth) - 1];
endmodule

endpackage
