// Parity, for the state that a result and its confirmation share. It notices one flipped bit.
package Parity;

export GuardedReg(..), mkGuardedReg;
export WithParity(..), ByteParities, parities;
export Check_IFC(..), mkLaneCheck, mkWordCheck;

import ConfigReg :: *;
import Vector    :: *;

// A narrow register. `damaged` holds from the cycle in which a bit flips until the next write.
interface GuardedReg#(type value_type);
   method Action _write(value_type value);
   method value_type _read;
   method Bool damaged;
endinterface

module mkGuardedReg#(value_type first)(GuardedReg#(value_type)) provisos (Bits#(value_type, width));
   // Odd, or synthesis would merge a one-bit register with its parity.
   function Bit#(1) odd_parity(value_type value) = ~reduceXor(pack(value));

   (* hide *) Reg#(value_type) _value <- mkConfigReg(first);
   Reg#(Bit#(1)) parity <- mkConfigReg(odd_parity(first));

   method Action _write(value_type value);
      _value <= value;
      parity <= odd_parity(value);
   endmethod

   method _read   = _value;
   method damaged = parity != odd_parity(_value);
endmodule

// Wide words have even parity, so that zeroing one zeroes its parity too.
typedef struct {
   Bit#(1)    parity;
   value_type value;
} WithParity#(type value_type) deriving (Bits);

typedef Bit#(32) ByteParities;

// One bit for each of `count` equal lanes.
function Bit#(count) parities(Bit#(width) word) provisos (Div#(width, count, lane), Mul#(count, lane, width));
   Vector#(count, Bit#(lane)) lanes = unpack(word);
   return pack(map(reduceXor, lanes));
endfunction

// `failed` tells of the cycle before: a register cuts each wide tree in two.
interface Check_IFC#(type subject);
   // In every cycle.
   method Action check(Bool applies, subject value);
   method Bool failed;
endinterface

// Takes a bit for each lane, which is set if the lane's parity is wrong.
module mkLaneCheck(Check_IFC#(Bit#(count)));
   Reg#(Bit#(count)) rg_wrong <- mkConfigReg(0);

   method Action check(Bool applies, Bit#(count) wrong) = rg_wrong._write(applies ? wrong : 0);
   method failed = rg_wrong != 0;
endmodule

// Takes a memory's word, which has one parity bit in all.
module mkWordCheck(Check_IFC#(WithParity#(Bit#(256))));
   Reg#(Bit#(8)) rg_parts <- mkConfigReg(0);

   method Action check(Bool applies, WithParity#(Bit#(256)) word);
      rg_parts <= applies ? parities(word.value) ^ extend(word.parity) : 0;
   endmethod

   method failed = reduceXor(rg_parts) == 1;
endmodule

endpackage
