// An AXI4-Lite slave over registers that always answer at once. No input reaches an output
// within a cycle.
package AxiLite;

export AxiLite_IFC(..), BusWrite(..), BusSlave_IFC(..), mkAxiLiteSlave;

import ConfigReg :: *;

import Registers :: *;

(* always_ready, always_enabled *)
interface AxiLite_IFC;
   (* prefix = "" *)
   method Action aw((* port = "awvalid" *) Bool valid, (* port = "awaddr" *) Offset address);
   method Bool awready;

   (* prefix = "" *)
   method Action w((* port = "wvalid" *) Bool valid, (* port = "wdata" *) Bit#(32) data,
                   (* port = "wstrb" *) Bit#(4) strobes);
   method Bool wready;

   (* prefix = "" *)
   method Action b((* port = "bready" *) Bool ready);
   method Bool bvalid;
   method Bit#(2) bresp;

   (* prefix = "" *)
   method Action ar((* port = "arvalid" *) Bool valid, (* port = "araddr" *) Offset address);
   method Bool arready;

   (* prefix = "" *)
   method Action r((* port = "rready" *) Bool ready);
   method Bool rvalid;
   method Bit#(32) rdata;
   method Bit#(2) rresp;
endinterface

typedef struct {
   Bool     valid;
   Offset   offset;
   Bit#(32) data;
   Bit#(4)  strobes;
} BusWrite;

// Offsets on this side are word-aligned.
interface BusSlave_IFC;
   interface AxiLite_IFC pins;
   // Valid for one cycle, and never in two cycles running.
   method BusWrite write;
   method Offset read_offset;
   // In every cycle: the word at `read_offset`.
   method Action answer(Bit#(32) word);
endinterface

Bit#(2) okay = 0;

function Offset aligned(Offset address) = address & ~3;

module mkAxiLiteSlave(BusSlave_IFC);
   Reg#(Bool)     rg_has_address  <- mkConfigReg(False);
   Reg#(Offset)   rg_write_offset <- mkConfigRegU;
   Reg#(Bool)     rg_has_data     <- mkConfigReg(False);
   Reg#(Bit#(32)) rg_wdata        <- mkConfigReg(0);
   Reg#(Bit#(4))  rg_wstrb        <- mkConfigRegU;
   Reg#(Bool)     rg_writing      <- mkConfigReg(False);
   Reg#(Bool)     rg_bvalid       <- mkConfigReg(False);

   Reg#(Bool)     rg_reading      <- mkConfigReg(False);
   Reg#(Offset)   rg_read_offset  <- mkConfigRegU;
   Reg#(Bool)     rg_rvalid       <- mkConfigReg(False);
   Reg#(Bit#(32)) rg_rdata        <- mkConfigReg(0);

   Wire#(Bool) w_rready <- mkBypassWire;

   let can_read = !rg_reading && !rg_rvalid;

   // The data registers are zeroed once used: they carry words of keys and of shared secrets.
   interface AxiLite_IFC pins;
      method Action aw(Bool valid, Offset address);
         if (rg_writing) rg_has_address <= False;
         else if (valid && !rg_has_address) begin
            rg_has_address  <= True;
            rg_write_offset <= aligned(address);
         end
      endmethod

      method Action w(Bool valid, Bit#(32) data, Bit#(4) strobes);
         if (rg_writing) begin
            rg_has_data <= False;
            rg_wdata    <= 0;
         end
         else if (valid && !rg_has_data) begin
            rg_has_data <= True;
            rg_wdata    <= data;
            rg_wstrb    <= strobes;
         end
      endmethod

      method Action b(Bool ready);
         rg_writing <= rg_has_address && rg_has_data && !rg_writing && !rg_bvalid;
         rg_bvalid  <= rg_writing || (rg_bvalid && !ready);
      endmethod

      method Action ar(Bool valid, Offset address);
         rg_reading <= valid && can_read;
         if (valid && can_read) rg_read_offset <= aligned(address);
      endmethod

      method Action r(Bool ready) = w_rready._write(ready);

      method awready = !rg_has_address;
      method wready  = !rg_has_data;
      method bvalid  = rg_bvalid;
      method bresp   = okay;
      method arready = can_read;
      method rvalid  = rg_rvalid;
      method rdata   = rg_rdata;
      method rresp   = okay;
   endinterface

   method write = BusWrite {valid: rg_writing, offset: rg_write_offset,
                            data: rg_wdata, strobes: rg_wstrb};
   method read_offset = rg_read_offset;

   method Action answer(Bit#(32) word);
      rg_rvalid <= rg_reading || (rg_rvalid && !w_rready);
      if (rg_reading) rg_rdata <= word;
      else if (w_rready) rg_rdata <= 0;
   endmethod
endmodule

endpackage
