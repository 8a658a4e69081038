(** The checker, on the ROM and the constants in the Verilog. *)
From K1 Require Import Microcode.Repeating Microcode.Schedule Spec.Commands.
From Extracted Require MicrocodeRom RegisterRam.

Notation follows := (check (memory MicrocodeRom.rows) (memory RegisterRam.rows)).
Notation follows_checked := (check_checked (memory MicrocodeRom.rows) (memory RegisterRam.rows)).
