(** How the core confirms the results of a checked key. Every definition keeps to what
    formal/sequencer/translator.py can turn into Verilog. *)
From Coq Require Import Bool ZArith.
From K1 Require Import Spec.Codes.
Local Open Scope Z_scope.

(** For a checked key, a command runs other microcode. *)
Definition checked_entry (command : Z) : Z := 16 + command.

(** A run at its HALT. [reported] is its outcome, and [outputs_given] has one bit for each output. *)
Record ending := { reported : Z; output_0 : Z; output_1 : Z; output_2 : Z; outputs_given : Z }.

(** That microcode must repeat all three outputs, even if it refuses. The third is the recovery id, of
    which the core keeps two bits. Of a command that derives a key, it keeps only the first. *)
Definition checked_outcome (command : Z) (first again : ending) : Z :=
  let kept output := if derives command then 0 else output in
  let agrees := (outputs_given again mod 8 =? 7)
                && (output_0 again =? output_0 first)
                && (output_1 again =? kept (output_1 first))
                && (output_2 again mod 4 =? kept (output_2 first mod 4)) in
  if agrees then reported first else FAULT.
