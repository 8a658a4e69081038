// The sequencer: fetch, read registers, execute. It has no interlock; the scheduler keeps the
// timing that bluespec/microcode/isa.py states.
package Engine;

export Engine_IFC(..), mkEngine;

import BuildVector :: *;
import ConfigReg   :: *;

import Adder        :: *;
import Digits       :: *;
import Fetch        :: *;
import Inverter     :: *;
import Isa          :: *;
import Kernels      :: *;
import Memories     :: *;
import Multiplier   :: *;
import Parity       :: *;
import RegisterFile :: *;
import Select       :: *;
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
   // Two cycles ago, the fetcher's place or a word of the microcode, the table or the constants had
   // the wrong parity.
   method Bool damaged;
endinterface

// What an instruction writes in the cycle that executes it. Decoded a cycle early, these bits steer
// the wide multiplexer straight from a register.
typedef enum {
   FromXor, FromAnd, FromGather, FromInverseHigh, FromInverseLow, FromTable, FromInput, FromHash
} DirectSource deriving (Bits);

function DirectSource direct_source(Instruction instruction) =
   case (instruction.opcode)
      OpAnd:     FromAnd;
      OpGather:  FromGather;
      OpInverse: (instruction.b[0] == 1 ? FromInverseHigh : FromInverseLow);
      OpTable:   FromTable;
      OpInput:   FromInput;
      OpHashGet: FromHash;
      default:   FromXor;
   endcase;

(* synthesize *)
module mkEngine(Engine_IFC);
   let fetch      <- mkFetch;
   let registers  <- mkRegisterFile;
   let multiplier <- mkMultiplier;
   let adder      <- mkAdder;
   let inverter   <- mkInverter;
   let digits     <- mkDigits;
   let sha256     <- mkSha256;
   let table_rom  <- mkTableRom;
   let entries    <- mkWordCheck;

   Reg#(Instruction)  rg_reading   <- mkConfigReg(unpack(0));
   Reg#(Instruction)  rg_executing <- mkConfigReg(unpack(0));
   Reg#(DirectSource) rg_direct    <- mkConfigRegU;
   Reg#(Bool)         rg_damaged   <- mkConfigReg(False);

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
      rg_direct    <= direct_source(rg_reading);

      Source offset = rg_reading.opcode == OpGather ? truncate(digits.index) : 0;
      registers.select(rg_reading.a + offset, rg_reading.b);
      table_rom.select({rg_reading.b[0], digits.index});
   endrule

   let op = rg_executing.opcode;
   let a  = registers.a;
   let b  = registers.b;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_execute;
      let addition = adder_request(op, a, b);
      if (op == OpFpAddSigned) addition.subtract = pack(digits.negative);

      if (uses_multiplier(op)) multiplier.start(multiplier_request(op, a, b), rg_executing.destination);
      if (uses_adder(op) || op == OpFpAddSigned) adder.start(addition, rg_executing.destination);
      if (op == OpFpInvert || op == OpFnInvert) inverter.start(InvRequest {x: a, scalar: pack(op == OpFnInvert)});
      if (op == OpHashSet) sha256.set_state(a);
      if (op == OpHashBlock) sha256.compress(a, b);
      if (op == OpCursor) digits.set_cursor(truncate(a));
      if (op == OpWindow || op == OpComb) digits.take(op == OpComb, a);
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_write_back;
      // In the order of DirectSource.
      let direct = pick(vec(a ^ b, a & b, a, extend(inverter.value.high),
                            inverter.value.low, table_rom.data.value, w_input, sha256.state), pack(rg_direct));
      let writes_direct = op == OpXor || op == OpAnd || op == OpGather || op == OpInverse
                       || op == OpTable || op == OpInput || op == OpHashGet;

      if (multiplier.done) registers.write(multiplier.tag, multiplier.value);
      else if (adder.done) registers.write(adder.tag, adder.value);
      else if (writes_direct) registers.write(rg_executing.destination, direct);
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_check;
      entries.check(op == OpTable, table_rom.data);
      rg_damaged <= fetch.damaged || registers.damaged || entries.failed;
   endrule

   method Action start(RomAddress entry);
      fetch.start(entry);
      pw_started.send;
   endmethod

   method opcode    = op;
   method immediate = rg_executing.b;
   method operand   = a;
   method Action supply(Word word) = w_input._write(word);
   method damaged   = rg_damaged;
endmodule

endpackage
