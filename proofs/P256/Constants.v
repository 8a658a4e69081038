(** Numbers that the proofs need for P-256. None is trusted: each is checked where it is used. *)
From Coq Require Import List ZArith.
From K1 Require Import Primality.Certificate Spec.Curve Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

(** 2^256 - p is the first less the second, and so many folds by it shorten a product. *)
Definition fold_up : Z := 0x1_00000000_00000000_00000000_00000000_00000000_00000000_00000001.
Definition fold_down : Z := 0x1_00000000_00000000_00000001_00000000_00000000_00000000.
Definition folds : nat := 9.

(** 1 / n modulo 2^256. *)
Definition n_inverse : Z := 0x9F2F99CC_5629D7E3_AF018813_3A773909_B736BBF7_828B2D1B_332E3755_11FF43B1.

Definition half_G : point :=
  Affine 0x2AFA386B_3F2BDCDB_83F4D83F_8FA3874D_7B74DCB4_54BD644F_DD6BF3D1_F2DA8DB6
         0x8DE7B41D_3557A9CC_9D4AC90E_F7AD299A_51759B03_0E1472B3_6B952A76_86908D63.

(** The microcode works on the curve itself. *)
Definition x_stretch : Z := 1.
Definition y_stretch : Z := 1.
Definition x_shrink : Z := 1.
Definition y_shrink : Z := 1.

Definition p_certificate : list step := [
  Step 3 2 [2];
  Step 5 2 [2; 2];
  Step 7 2 [3];
  Step 13 2 [3; 2];
  Step 17 3 [2; 2; 2];
  Step 181 2 [5; 3];
  Step 197 2 [7; 7];
  Step 313 2 [13; 3];
  Step 919 5 [17; 3];
  Step 1087 2 [181];
  Step 3677 2 [919];
  Step 4349 2 [1087];
  Step 78283 2 [4349];
  Step 704251 2 [313; 5];
  Step 66417393611 2 [3677; 197];
  Step 11290956913871 2 [66417393611];
  Step 46076956964474543 2 [704251; 78283];
  Step 774023187263532362759620327192479577272145303 2 [46076956964474543; 11290956913871];
  Step 835945042244614951780389953367877943453916927241 2
    [774023187263532362759620327192479577272145303];
  Step p 2 [835945042244614951780389953367877943453916927241]
].

Definition n_certificate : list step := [
  Step 3 2 [2];
  Step 5 2 [2; 2];
  Step 7 2 [3];
  Step 43 2 [7];
  Step 151 3 [5; 5];
  Step 337 2 [7; 3];
  Step 1511 2 [151];
  Step 3023 2 [1511];
  Step 104471 2 [337];
  Step 155317 2 [43; 43];
  Step 3969899 2 [104471];
  Step 191039911 2 [155317];
  Step 1002328039319 2 [3969899];
  Step 208150935158385979 2 [191039911; 3023];
  Step 2624747550333869278416773953 2 [208150935158385979];
  Step n 2 [2624747550333869278416773953; 1002328039319]
].
