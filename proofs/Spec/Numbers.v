(** The curve, and the Montgomery radix. Each curve has its own folders here and in proofs/. The
    development is compiled once for each, with that curve's folders as Chosen. *)
From Coq Require Import ZArith.
From K1 Require Export Spec.Chosen.Parameters.
Local Open Scope Z_scope.

Definition R : Z := 2 ^ 256.

(** 1 / R modulo an odd [m]: one, halved 256 times. *)
Definition R_inverse (m : Z) : Z :=
  Z.iter 256 (fun x => Z.div2 (if Z.even x then x else x + m)) 1.
