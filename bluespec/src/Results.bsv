// The results of a command. The microcode writes them, and for a checked key then confirms them.
package Results;

export Results_IFC(..), mkResults;

import ConfigReg :: *;
import Vector    :: *;

import Isa       :: *;
import Parity    :: *;
import Registers :: *;

interface Results_IFC;
   // In every cycle. `number` names the result that the engine gives, if any, as `value`.
   // `clear` forgets results and comparisons and wins over it; it is their only reset.
   // Whatever its microcode, a command that derives a key writes none: it confirms the `staged` key.
   method Action update(Bool clear, Maybe#(Word) staged, Maybe#(Source) number, Word value);
   method Vector#(ResultCount, Word) words;
   method Bit#(2) recovery_id;
   // Whether the last output to each of the three, at least two cycles ago, confirmed it.
   method Bool confirmed;
   // A bit was wrong in the cycle before.
   method Bool damaged;
endinterface

// A result has a parity bit, and a bit of its comparison, for each word of the bus.
typedef 8 Lanes;
typedef TAdd#(ResultCount, 1) Outputs;

function Bit#(Lanes) equal_lanes(Word x, Word y);
   Vector#(Lanes, Bit#(32)) lanes_x = unpack(x);
   return pack(zipWith(\== , lanes_x, unpack(y)));
endfunction

module mkResults(Results_IFC);
   Vector#(ResultCount, Reg#(Word))        rg_words           <- replicateM(mkConfigRegU);
   Vector#(ResultCount, Reg#(Bit#(Lanes))) rg_parities        <- replicateM(mkConfigRegU);
   Reg#(Bit#(2))                           rg_recovery_id     <- mkConfigRegU;
   Reg#(Bit#(1))                           rg_recovery_parity <- mkConfigRegU;
   Check_IFC#(Bit#(TAdd#(TMul#(ResultCount, Lanes), 1))) stored <- mkLaneCheck;

   // Indexed by the output's number. The first two tell of the cycle before, and are else zero.
   Reg#(Bit#(Outputs))                     rg_named     <- mkConfigReg(0);
   Vector#(ResultCount, Reg#(Bit#(Lanes))) rg_equal     <- replicateM(mkConfigRegU);
   Reg#(Bool)                              rg_equal_id  <- mkConfigRegU;
   Reg#(Bit#(Outputs))                     rg_confirmed <- mkConfigRegU;
   // Else a zero would confirm a result whose output was lost.
   Reg#(Bit#(Outputs))                     rg_given     <- mkConfigRegU;

   method Action update(Bool clear, Maybe#(Word) staged, Maybe#(Source) number, Word value);
      function Bool given(Integer i) = number == tagged Valid fromInteger(i);
      function Bool written(Integer i) = given(i) && !isValid(staged);
      function Bool compared(Integer i) = given(output_confirming + i) && rg_given[i] == 1;
      function Bool named(Integer i) = given(i) || compared(i);
      Bit#(2) id = truncate(value);

      Vector#(ResultCount, Bit#(Lanes)) wrong = newVector;
      Bit#(Outputs) equal = 0;
      for (Integer i = 0; i < valueOf(ResultCount); i = i + 1) begin
         // With a condition of its own, each zero maps to the flip-flops' reset and costs no LUT.
         if (clear || written(i)) begin
            rg_words[i]    <= written(i) && !clear ? value : 0;
            rg_parities[i] <= written(i) && !clear ? parities(value) : 0;
         end
         wrong[i] = parities(rg_words[i]) ^ rg_parities[i];
         let lanes = equal_lanes(value, rg_words[i]);
         if (i == output_derived_key &&& staged matches tagged Valid .key) lanes = equal_lanes(value, key);
         rg_equal[i] <= compared(i) ? lanes : 0;
         equal[i] = pack(rg_equal[i] == '1);
      end

      if (clear || written(output_recovery_id)) begin
         rg_recovery_id     <= clear ? 0 : id;
         rg_recovery_parity <= clear ? 0 : reduceXor(id);
      end
      rg_equal_id <= compared(output_recovery_id) && id == rg_recovery_id;
      equal[output_recovery_id] = pack(rg_equal_id);

      stored.check(!clear, {reduceXor(rg_recovery_id) ^ rg_recovery_parity, pack(wrong)});
      Vector#(Outputs, Bool) named_now = genWith(named);
      Vector#(Outputs, Bool) given_now = genWith(given);
      rg_given     <= clear ? 0 : rg_given | pack(given_now);
      rg_named     <= clear ? 0 : pack(named_now);
      rg_confirmed <= clear ? 0 : (rg_confirmed & ~rg_named) | (equal & rg_named);
   endmethod

   method words       = readVReg(rg_words);
   method recovery_id = rg_recovery_id;
   method confirmed   = rg_confirmed == '1;
   method damaged     = stored.failed;
endmodule

endpackage
