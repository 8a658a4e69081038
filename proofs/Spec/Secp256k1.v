(** The moduli of secp256k1 (SEC 2, section 2.4.1), and the Montgomery radix. *)
From Coq Require Import ZArith.
Local Open Scope Z_scope.

Definition p : Z := 2 ^ 256 - 2 ^ 32 - 977.
Definition n : Z := 0xFFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFE_BAAEDCE6_AF48A03B_BFD25E8C_D0364141.

Definition R : Z := 2 ^ 256.

(** 1 / R modulo an odd [m]: one, halved 256 times. *)
Definition R_inverse (m : Z) : Z :=
  Z.iter 256 (fun x => Z.div2 (if Z.even x then x else x + m)) 1.
