(** Cube roots of one, modulo n and modulo p. No standard has them; the endomorphism's theorem does. *)
From Coq Require Import ZArith.
Local Open Scope Z_scope.

Definition lambda : Z := 0x5363AD4C_C05C30E0_A5261C02_8812645A_122E22EA_20816678_DF02967C_1B23BD72.
Definition beta : Z := 0x7AE96A2B_657C0710_6E64479E_AC3434E9_9CF04975_12F58995_C1396C28_719501EE.
