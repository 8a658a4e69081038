(** The curve P-256 (SEC 2, section 2.4.2): y^2 = x^3 + a x + b modulo p, where G has order n. *)
From Coq Require Import ZArith.
From K1 Require Spec.Codes.
Local Open Scope Z_scope.

Definition p : Z := Eval compute in 2 ^ 256 - 2 ^ 224 + 2 ^ 192 + 2 ^ 96 - 1.
Definition n : Z := 0xFFFFFFFF_00000000_FFFFFFFF_FFFFFFFF_BCE6FAAD_A7179E84_F3B9CAC2_FC632551.
Definition curve_a : Z := -3.
Definition curve_b : Z := 0x5AC635D8_AA3A93E7_B3EBBD55_769886BC_651D06B0_CC53B0F6_3BCE3C3E_27D2604B.
Definition G_x : Z := 0x6B17D1F2_E12C4247_F8BCE6E5_63A440F2_77037D81_2DEB33A0_F4A13945_D898C296.
Definition G_y : Z := 0x4FE342E2_FE1A7F9B_8EE7EB4A_7C0F9E16_2BCE3357_6B315ECE_CBB64068_37BF51F5.

(** Whether a signature has the lower of s and n - s. *)
Definition low_s : bool := false.

Definition offered := Codes.p256_commands.
