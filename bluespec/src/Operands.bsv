// The operand buffers, the key's staging buffer among them. The bus has no way to read them.
package Operands;

export Operands_IFC(..), GuardedCount, mkOperands, is_within;

import ConfigReg :: *;
import Vector    :: *;

import AxiLite   :: *;
import Isa       :: *;
import Parity    :: *;
import Registers :: *;

// KEY, DIGEST and ENTROPY come first, and have parity. No signature is made from the others.
typedef 3 GuardedCount;

interface Operands_IFC;
   // In every cycle. `clear` zeroes all buffers and wins over the write; it is their only reset.
   // A `derived` key replaces the staged one, and never meets a write.
   method Action update(Bool clear, BusWrite write, Maybe#(Word) derived);
   method Vector#(OperandCount, Word) words;
   method Vector#(GuardedCount, ByteParities) byte_parities;
   // Whether every byte of the staged key was written since the last `clear`.
   method Bool key_is_whole;
endinterface

// Whether an offset falls in the 32-byte buffer at `base`.
function Bool is_within(Offset base, Offset offset) = offset >> 5 == base >> 5;

module mkOperands(Operands_IFC);
   Vector#(OperandCount, Reg#(Word)) rg_words     <- replicateM(mkConfigRegU);
   Reg#(Bit#(32))                    rg_key_bytes <- mkConfigRegU;
   Vector#(GuardedCount, Reg#(ByteParities)) rg_parities <- replicateM(mkConfigRegU);

   method Action update(Bool clear, BusWrite write, Maybe#(Word) derived);
      Bit#(32) lanes = extend(write.strobes) << write.offset[4:0];
      Vector#(4, Bit#(8)) data = unpack(write.data);

      function Vector#(32, lane) merged(Vector#(32, lane) old, Vector#(4, lane) given);
         for (Integer i = 0; i < 32; i = i + 1)
            if (lanes[i] == 1) old[i] = given[mod(i, 4)];
         return old;
      endfunction

      function Bool written(Integer i) = write.valid && is_within(offset_operands[i], write.offset);
      function Bool replaced(Integer i) = i == operand_key && isValid(derived);

      for (Integer i = 0; i < valueOf(OperandCount); i = i + 1)
         if (clear) rg_words[i] <= 0;
         else if (replaced(i)) rg_words[i] <= validValue(derived);
         else if (written(i)) rg_words[i] <= pack(merged(unpack(rg_words[i]), data));

      for (Integer i = 0; i < valueOf(GuardedCount); i = i + 1)
         if (clear) rg_parities[i] <= 0;
         else if (replaced(i)) rg_parities[i] <= parities(validValue(derived));
         else if (written(i)) rg_parities[i] <= pack(merged(unpack(rg_parities[i]), map(reduceXor, data)));

      if (clear) rg_key_bytes <= 0;
      else if (written(operand_key)) rg_key_bytes <= rg_key_bytes | lanes;
   endmethod

   method words         = readVReg(rg_words);
   method byte_parities = readVReg(rg_parities);
   method key_is_whole  = rg_key_bytes == '1;
endmodule

endpackage
