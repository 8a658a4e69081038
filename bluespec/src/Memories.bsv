// The engine's block RAMs. Their Verilog is generated with its contents.
// Each shows, in one cycle, the word that was addressed in the cycle before.
package Memories;

export Rom_IFC(..), Ram_IFC(..), mkMicrocodeRom, mkTableRom, mkRegisterRam;

import Isa    :: *;
import Parity :: *;

interface Rom_IFC#(type address, type word);
   method Action select(address where);
   method WithParity#(word) data;
endinterface

// A read of the word that is being written gives its old value. Only constants have parity.
interface Ram_IFC;
   method Action select(Source where);
   method WithParity#(Word) data;
   method Action write(Destination where, Word value);
endinterface

import "BVI" k1_microcode_rom =
module mkMicrocodeRom(Rom_IFC#(RomAddress, Instruction));
   default_clock clock(CLK, (* unused *) GATE);
   default_reset no_reset;
   method select(address) enable((* inhigh *) EN_select);
   method data data;
   schedule data CF (data, select);
   schedule select C select;
endmodule

import "BVI" k1_table_rom =
module mkTableRom(Rom_IFC#(TableAddress, Word));
   default_clock clock(CLK, (* unused *) GATE);
   default_reset no_reset;
   method select(address) enable((* inhigh *) EN_select);
   method data data;
   schedule data CF (data, select);
   schedule select C select;
endmodule

import "BVI" k1_register_ram =
module mkRegisterRam(Ram_IFC);
   default_clock clock(CLK, (* unused *) GATE);
   default_reset no_reset;
   method select(address) enable((* inhigh *) EN_select);
   method data data;
   method write(write_address, write_data) enable(write_enable);
   schedule data CF (data, select, write);
   schedule select CF write;
   schedule select C select;
   schedule write C write;
endmodule

endpackage
