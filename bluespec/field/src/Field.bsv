// The field kernel, with the ports and the ap_ctrl_hs handshake that k1_field_axi expects of it.
package Field;

export Field_IFC(..), k1_field;

import Schedule  :: *;
import Signature :: *;

(* always_ready *)
interface Field_IFC;
   // The caller holds the arguments, and goes on calling `start`, up to and including `ap_ready`.
   (* always_enabled, prefix = "" *)
   method Action arguments(Word operation, Number a, Number b);
   (* enable = "ap_start" *)
   method Action start;

   method Bool ap_idle;
   method Bool ap_ready;
   method Bool ap_done;
   // These are right only with `ap_done`.
   method Number result;
   method Word   status;
endinterface

(* synthesize, default_clock_osc = "ap_clk", default_reset = "ap_rst" *)
module k1_field(Field_IFC);
   Reg#(Cycle)    rg_cycle   <- mkReg(0);
   Wire#(Request) bw_request <- mkBypassWire;
   PulseWire      pw_start   <- mkPulseWire;
   Schedule_IFC   schedule   <- mkSchedule(bw_request);

   Bool done = rg_cycle == last_cycle;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_step (pw_start);
      schedule.step(rg_cycle);
      rg_cycle <= done ? 0 : rg_cycle + 1;
   endrule

   method Action arguments(Word operation, Number a, Number b);
      bw_request <= Request {operation: operation, a: a, b: b};
   endmethod

   method start = pw_start.send;

   method ap_idle  = rg_cycle == 0;
   method ap_ready = done;
   method ap_done  = done;
   method result   = schedule.respond.result;
   method status   = schedule.respond.status;
endmodule

endpackage
