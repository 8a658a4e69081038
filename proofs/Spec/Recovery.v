(** The recovery of a public key from an ECDSA signature (SEC 1, version 2). *)
From Coq Require Import Bool ZArith.
From K1 Require Import Spec.Curve Spec.Ecdsa Spec.Numbers.
Local Open Scope Z_scope.

(** Section 2.3.4, step 2.4.1. Since p is 3 modulo 4, this power is a square root if there is one.
    The result is on the curve only if some point has this x. *)
Definition decompress (x parity : Z) : point :=
  let root := (x * x * x + curve_a * x + curve_b) ^ ((p + 1) / 4) mod p in
  Affine x (if root mod 2 =? parity then root else p - root).

(** Section 4.1.6, for the one candidate that the recovery id names: bit 1 is the j of step 1, and
    bit 0 chooses between R and -R in step 1.6. The cofactor is 1, so step 1.4 rejects nothing. *)
Definition recover (z r s id : Z) : option point :=
  let P := decompress (r + id / 2 * n) (id mod 2) in
  let Q := times (inverse n r) (add (times s P) (times (- z mod n) G)) in
  if is_scalar r && is_scalar s && (0 <=? id) && (id <? 4) && on_curve P && is_public_key Q
  then Some Q else None.
