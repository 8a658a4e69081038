// The key slots. A slot changes only as a whole, and only the engine is wired to its key.
package KeyStore;

export SlotNumber, KeyStore_IFC(..), mkKeyStore;

import ConfigReg :: *;
import Vector    :: *;

import Isa       :: *;
import Parity    :: *;
import Registers :: *;
import Select    :: *;

typedef Bit#(TLog#(SlotCount)) SlotNumber;

interface KeyStore_IFC;
   // In every cycle. A slot takes the staged key in the cycle that marks it loaded.
   method Action update(SlotNumber number, Maybe#(Slot) change, Word staged_key, ByteParities staged_parities);
   method Slot get(SlotNumber number);
   // Whether that `Slot` has the wrong parity. Any change repairs it.
   method Bool damaged(SlotNumber number);
   method Word key(SlotNumber number);
   // As they were formed when the key was staged.
   method ByteParities byte_parities(SlotNumber number);
   method Vector#(SlotCount, Slot) flags;
endinterface

module mkKeyStore(KeyStore_IFC);
   Vector#(SlotCount, GuardedReg#(Slot)) rg_slots <- replicateM(mkGuardedReg(unpack(0)));
   // An empty slot's key is held at zero, which is its erasure and its reset in one.
   Vector#(SlotCount, Reg#(Word))         rg_keys     <- replicateM(mkConfigRegU);
   Vector#(SlotCount, Reg#(ByteParities)) rg_parities <- replicateM(mkConfigRegU);

   method Action update(SlotNumber number, Maybe#(Slot) change, Word staged_key, ByteParities staged_parities);
      for (Integer i = 0; i < valueOf(SlotCount); i = i + 1) begin
         let changes = isValid(change) && number == fromInteger(i);
         if (changes) rg_slots[i] <= validValue(change);
         // A load repairs the flags, so it must store its key even if `loaded` has just flipped.
         let loads = changes && validValue(change).loaded;
         if (loads || !rg_slots[i].loaded) begin
            rg_keys[i]     <= loads ? staged_key : 0;
            rg_parities[i] <= loads ? staged_parities : 0;
         end
      end
   endmethod

   method get(number)           = rg_slots[number];
   method damaged(number)       = rg_slots[number].damaged;
   method key(number)           = pick(readVReg(rg_keys), number);
   method byte_parities(number) = pick(readVReg(rg_parities), number);
   method Vector#(SlotCount, Slot) flags;
      function Slot of_slot(Integer i) = rg_slots[i];
      return genWith(of_slot);
   endmethod
endmodule

endpackage
