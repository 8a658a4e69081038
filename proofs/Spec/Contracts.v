(** The shapes of the headline statements. *)
From Coq Require Import List ZArith.
From K1 Require Import Spec.Numbers Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

(** For all operands from 0 up to, but not including, [limit]. *)
Definition unary (l : layout) (f : function) (limit : Z) (meaning : Z -> Z) : Prop :=
  forall a, 0 <= a < limit -> computes l f [a] (meaning a).

Definition binary (l : layout) (f : function) (limit : Z) (meaning : Z -> Z -> Z) : Prop :=
  forall a b, 0 <= a < limit -> 0 <= b < limit -> computes l f [a; b] (meaning a b).

(** The kernels hold a number in one piece. *)
Definition whole : layout := {| limb_bits := 256; limb_count := 1 |}.

Definition montgomery (m a : Z) : Z := a * R mod m.

(** The kernel and the Fiat-Crypto function give the same element modulo [m], where [represent]
    takes the kernel's numbers to Fiat-Crypto's. *)
Definition replaces (m : Z) (represent : Z -> Z) (kernel : function) (l : layout) (fiat : function) :=
  forall a b, 0 <= a < m -> 0 <= b < m ->
  exists result, 0 <= result < m
    /\ computes whole kernel [a; b] result
    /\ computes l fiat [represent a; represent b] (represent result).
