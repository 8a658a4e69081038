// The sequencer: fetch, read registers, execute. It has no interlock; the scheduler keeps the
// timing that bluespec/microcode/isa.py states.
package Engine;

export Engine_IFC(..), mkEngine;

import ConfigReg :: *;

import Adder        :: *;
import Fetch        :: *;
import Isa          :: *;
import Memories     :: *;
import Multiplier   :: *;
import RegisterFile :: *;
import Sha256       :: *;
import Unit         :: *;

(* always_ready *)
interface Engine_IFC;
   // Drops the instructions not yet executed.
   method Action start(RomAddress entry);
   // The instruction being executed, for those that reach outside: its b field and a operand.
   method Opcode opcode;
   method Source immediate;
   method Word operand;
   // The word that an OpInput with this `immediate` reads.
   (* always_enabled *) method Action supply(Word word);
endinterface

(* synthesize *)
module mkEngine(Engine_IFC);
   let fetch      <- mkFetch;
   let registers  <- mkRegisterFile;
   let multiplier <- mkMultiplier;
   let adder      <- mkAdder;
   let sha256     <- mkSha256;
   let table_rom  <- mkTableRom;

   Reg#(Instruction) rg_reading   <- mkConfigReg(unpack(0));
   Reg#(Instruction) rg_executing <- mkConfigReg(unpack(0));
   Reg#(Index)       rg_index     <- mkConfigRegU;

   PulseWire   pw_started <- mkPulseWire;
   Wire#(Word) w_input    <- mkBypassWire;

   function Instruction unless(Bool dropped, Instruction instruction);
      if (dropped) instruction.opcode = OpNop;
      return instruction;
   endfunction

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_read;
      rg_reading   <= unless(pw_started || !fetch.issuing, fetch.instruction);
      rg_executing <= unless(pw_started, rg_reading);

      Source offset = rg_reading.opcode == OpGather ? truncate(rg_index) : 0;
      registers.select(rg_reading.a + offset, rg_reading.b);
      table_rom.select(rg_index + extend(rg_reading.b));
   endrule

   let op = rg_executing.opcode;
   let a  = registers.a;
   let b  = registers.b;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_execute;
      if (uses_multiplier(op)) multiplier.start(multiplier_request(op, a, b), rg_executing.destination);
      if (uses_adder(op)) adder.start(adder_request(op, a, b), rg_executing.destination);
      if (op == OpHashSet) sha256.set_state(a);
      if (op == OpHashBlock) sha256.compress(a, b);
      if (op == OpIndex) rg_index <= truncate(a);
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_write_back;
      Maybe#(Word) direct = case (op)
                               OpXor:     tagged Valid (a ^ b);
                               OpAnd:     tagged Valid (a & b);
                               OpGather:  tagged Valid a;
                               OpTable:   tagged Valid table_rom.data;
                               OpInput:   tagged Valid w_input;
                               OpHashGet: tagged Valid sha256.state;
                               default:   tagged Invalid;
                            endcase;
      if (multiplier.done) registers.write(multiplier.tag, multiplier.value);
      else if (adder.done) registers.write(adder.tag, adder.value);
      else if (direct matches tagged Valid .value) registers.write(rg_executing.destination, value);
   endrule

   method Action start(RomAddress entry);
      fetch.start(entry);
      pw_started.send;
   endmethod

   method opcode    = op;
   method immediate = rg_executing.b;
   method operand   = a;
   method Action supply(Word word) = w_input._write(word);
endmodule

endpackage
