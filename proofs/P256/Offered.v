(** P-256's core has only the commands of every curve. *)
From Coq Require Import List.
From K1 Require Import Microcode.Core Microcode.Loading Spec.Numbers.

Lemma all_end : Forall (ends_well core) offered.
Proof. exact common_commands_end. Qed.
