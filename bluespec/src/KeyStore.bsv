// The key slots. A slot changes only as a whole, and only the engine is wired to its key.
package KeyStore;

export Slot(..), SlotNumber, KeyStore_IFC(..), mkKeyStore, empty_slot;

import ConfigReg :: *;
import Vector    :: *;

import Isa       :: *;
import Registers :: *;

typedef UInt#(TLog#(SlotCount)) SlotNumber;

typedef struct {
   Bool loaded;
   Bool may_sign;
   Bool may_exchange;
   Word key;
} Slot deriving (Bits);

Slot empty_slot = unpack(0);

interface KeyStore_IFC;
   method Action put(SlotNumber number, Slot contents);
   method Slot get(SlotNumber number);
   method SlotsRegister summary;
endinterface

module mkKeyStore(KeyStore_IFC);
   Vector#(SlotCount, Reg#(Slot)) rg_slots <- replicateM(mkConfigReg(empty_slot));

   method Action put(SlotNumber number, Slot contents) = rg_slots[number]._write(contents);
   method get(number) = rg_slots[number];

   method SlotsRegister summary;
      SlotsRegister fields = unpack(0);
      for (Integer i = 0; i < valueOf(SlotCount); i = i + 1) begin
         fields.loaded[i]       = pack(rg_slots[i].loaded);
         fields.may_sign[i]     = pack(rg_slots[i].may_sign);
         fields.may_exchange[i] = pack(rg_slots[i].may_exchange);
      end
      return fields;
   endmethod
endmodule

endpackage
