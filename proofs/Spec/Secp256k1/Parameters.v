(** The curve secp256k1 (SEC 2, section 2.4.1): y^2 = x^3 + a x + b modulo p, where G has order n. *)
From Coq Require Import ZArith.
From K1 Require Spec.Codes.
Local Open Scope Z_scope.

Definition p : Z := 2 ^ 256 - 2 ^ 32 - 977.
Definition n : Z := 0xFFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFE_BAAEDCE6_AF48A03B_BFD25E8C_D0364141.
Definition curve_a : Z := 0.
Definition curve_b : Z := 7.
Definition G_x : Z := 0x79BE667E_F9DCBBAC_55A06295_CE870B07_029BFCDB_2DCE28D9_59F2815B_16F81798.
Definition G_y : Z := 0x483ADA77_26A3C465_5DA4FBFC_0E1108A8_FD17B448_A6855419_9C47D08F_FB10D4B8.

(** Whether a signature has the lower of s and n - s. *)
Definition low_s : bool := true.

Definition offered := Codes.secp256k1_commands.
