// Walks the microcode ROM. It sees no data, so no data can change what is issued, or when.
package Fetch;

export Fetch_IFC(..), mkFetch;

import ConfigReg :: *;

import Isa      :: *;
import Memories :: *;
import Parity   :: *;

(* always_ready *)
interface Fetch_IFC;
   // Leaves whatever was running.
   method Action start(RomAddress entry);
   method Bool issuing;
   method Instruction instruction;
   // In the cycle before, the word in use or the fetcher's place had the wrong parity.
   method Bool damaged;
endinterface

typedef enum { Halted, Issuing, Pausing } Phase deriving (Bits, Eq);

(* synthesize *)
module mkFetch(Fetch_IFC);
   let rom <- mkMicrocodeRom;

   // A jump could pass over a computation and its check together, so each of these has parity.
   GuardedReg#(Phase)       rg_phase      <- mkGuardedReg(Halted);
   GuardedReg#(RomAddress)  rg_address    <- mkGuardedReg(0);  // of the word that the ROM shows
   GuardedReg#(Pause)       rg_pause_left <- mkGuardedReg(0);  // this cycle included
   GuardedReg#(RomAddress)  rg_routine    <- mkGuardedReg(0);
   GuardedReg#(RomAddress)  rg_return     <- mkGuardedReg(0);
   GuardedReg#(Destination) rg_reruns     <- mkGuardedReg(0);
   Reg#(Bool)               rg_damaged    <- mkConfigReg(False);

   RWire#(RomAddress) rw_entry <- mkRWire;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_step;
      let word    = rom.data.value;
      let leaving = rg_phase == Issuing ? word.pause == 0 : rg_pause_left == 1;
      RomAddress target = truncate({word.a, word.b});

      let phase   = Issuing;
      let address = rg_address;
      if (rw_entry.wget matches tagged Valid .entry) address = entry;
      else if (rg_phase == Halted) phase = Halted;
      else if (!leaving) phase = Pausing;
      else if (word.opcode == OpHalt) phase = Halted;
      else if (word.opcode == OpCall) begin
         address = target;
         rg_routine <= target;
         rg_return  <= rg_address + 1;
         rg_reruns  <= word.destination;
      end
      else if (!word.last) address = rg_address + 1;
      else if (rg_reruns == 0) address = rg_return;
      else begin
         address = rg_routine;
         rg_reruns <= rg_reruns - 1;
      end

      if (rg_phase != Halted) rg_pause_left <= rg_phase == Issuing ? word.pause : rg_pause_left - 1;
      rg_phase   <= phase;
      rg_address <= address;
      rom.select(address);
   endrule

   // Only a command repairs the place, so it may not keep a halted core from erasing a key.
   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_check;
      let is_lost = rg_address.damaged || rg_pause_left.damaged || rg_routine.damaged || rg_return.damaged
                 || rg_reruns.damaged;
      rg_damaged <= rg_phase.damaged || (rg_phase != Halted && (is_lost || reduceXor(pack(rom.data)) == 1));
   endrule

   method start       = rw_entry.wset;
   method issuing     = rg_phase == Issuing;
   method instruction = rom.data.value;
   method damaged     = rg_damaged;
endmodule

endpackage
