(** How the core compares the two runs of a checked signature. Every definition keeps to what
    formal/sequencer/translator.py can turn into Verilog. *)
From Coq Require Import Bool ZArith.
From K1 Require Import Spec.Codes.
Local Open Scope Z_scope.

(** A run at its HALT. [reported] is its outcome, and [outputs_given] has one bit for each output. *)
Record ending := { reported : Z; output_0 : Z; output_1 : Z; output_2 : Z; outputs_given : Z }.

(** The second run must repeat all three outputs, even if the first refused. The third is the
    recovery id, of which the core keeps two bits. *)
Definition outcome_of_two (first second : ending) : Z :=
  let agrees := (outputs_given second mod 8 =? 7)
                && (output_0 second =? output_0 first)
                && (output_1 second =? output_1 first)
                && (output_2 second mod 4 =? output_2 first mod 4) in
  if negb agrees then FAULT
  else if reported first =? 0 then reported second else reported first.
