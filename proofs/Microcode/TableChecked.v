(** The table in the Verilog passes its checker. *)
From K1 Require Import Microcode.Table Spec.Commands.
From Extracted Require TableRom.

Lemma every_point : check_table (memory TableRom.rows) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.
