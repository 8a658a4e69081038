// The 256-bit register file: two read ports and one write port, on two copies in block RAM.
// A word written in one cycle shows on the ports in the next, if it was selected in that cycle too.
package RegisterFile;

export RegisterFile_IFC(..), mkRegisterFile;

import ConfigReg :: *;
import Vector    :: *;

import Isa      :: *;
import Memories :: *;
import Parity   :: *;

(* always_ready *)
interface RegisterFile_IFC;
   // Choose what `a` and `b` show in the next cycle.
   (* always_enabled *) method Action select(Source source_a, Source source_b);
   method Word a;
   method Word b;
   method Action write(Destination destination, Word value);
   // A constant that a port showed in the cycle before had the wrong parity.
   method Bool damaged;
endinterface

typedef enum { FromRam, FromNewest, FromOlder } Origin deriving (Bits, Eq);

(* synthesize *)
module mkRegisterFile(RegisterFile_IFC);
   Vector#(2, Ram_IFC) rams <- replicateM(mkRegisterRam);

   // A write takes two cycles to come back out of the RAM. Meanwhile these registers stand in.
   Reg#(Maybe#(Destination)) rg_pending <- mkConfigReg(tagged Invalid);
   Reg#(Word)                rg_newest  <- mkConfigRegU;
   Reg#(Word)                rg_older   <- mkConfigRegU;
   Vector#(2, Reg#(Origin))  rg_origins <- replicateM(mkConfigRegU);

   // Whether each RAM shows a constant. No write repairs one, so they alone need parity.
   Vector#(2, Reg#(Bool)) rg_constant <- replicateM(mkConfigReg(False));
   Vector#(2, Check_IFC#(WithParity#(Word))) constants <- replicateM(mkWordCheck);

   Vector#(2, Wire#(Source)) w_sources <- replicateM(mkBypassWire);
   RWire#(Destination)       rw_written <- mkRWire;

   function Bool names(Maybe#(Destination) destination, Source source) =
      isValid(destination) && extend(validValue(destination)) == source;

   function Word port(Integer i) =
      rg_origins[i] == FromRam ? rams[i].data.value : (rg_origins[i] == FromNewest ? rg_newest : rg_older);

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_advance;
      rg_pending <= rw_written.wget;
      rg_older   <= rg_newest;
      for (Integer i = 0; i < 2; i = i + 1) begin
         if (rg_pending matches tagged Valid .destination) rams[i].write(destination, rg_newest);
         rams[i].select(w_sources[i]);
         rg_origins[i] <= names(rw_written.wget, w_sources[i]) ? FromNewest
                        : (names(rg_pending, w_sources[i]) ? FromOlder : FromRam);
         rg_constant[i] <= msb(w_sources[i]) == 1;
         constants[i].check(rg_constant[i], rams[i].data);
      end
   endrule

   method Action select(Source source_a, Source source_b);
      w_sources[0] <= source_a;
      w_sources[1] <= source_b;
   endmethod

   method a = port(0);
   method b = port(1);

   method Action write(Destination destination, Word value);
      rw_written.wset(destination);
      rg_newest <= value;
   endmethod

   method damaged = constants[0].failed || constants[1].failed;
endmodule

endpackage
