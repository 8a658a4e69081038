(** Numbers that the proofs need for secp256k1. None is trusted: each is checked where it is used. *)
From Coq Require Import List ZArith.
From K1 Require Import Primality.Certificate Spec.Curve Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

(** 2^256 - p is the first less the second, and so many folds by it shorten a product. *)
Definition fold_up : Z := 0x1_000003D1.
Definition fold_down : Z := 0.
Definition folds : nat := 2.

(** 1 / n modulo 2^256. *)
Definition n_inverse : Z := 0x261776F2_9B6B106C_7680CF3E_D83054A1_AF5AE537_CB4613DB_B4F20099_AA774EC1.

Definition half_G : point :=
  Affine 0x3B_78CE563F_89A0ED94_14F5AA28_AD0D96D6_795F9C63
         0xC0C68640_8D517DFD_67C23676_51380D00_D126E422_9631FD03_F8FF35EE_F1A61E3C.

(** The microcode works on 3 y^2 = 4 x^3 + 1. Stretching x and y by a cube root of 28 and a square
    root of 21 makes that secp256k1. *)
Definition x_stretch : Z := 0x96C5CBED_571B5980_00C50C6A_46A02197_0FB431B4_DF53ABD3_CFF6F3C8_287CCCDD.
Definition y_stretch : Z := 0xACB3CAB5_438D21EF_E0645B33_2F4E013A_5D24FBEC_BE7E0CBB_FDBB4A93_54D3C47A.
Definition x_shrink : Z := 0x6EA5961C_9658C5CD_84659BCE_30E2BE8F_396027E4_ECBF86D5_072FD5CF_94BC94D3.
Definition y_shrink : Z := 0x9A82775D_F706B879_2310F827_0240AAB9_A2E96154_6A9849BF_CF214CB1_1C6B9976.

Definition p_certificate : list step := [
  Step 3 2 [2];
  Step 5 2 [2; 2];
  Step 7 2 [3];
  Step 11 2 [5];
  Step 13 2 [3; 2];
  Step 17 3 [2; 2; 2];
  Step 19 2 [3; 3];
  Step 29 2 [7];
  Step 53 2 [13];
  Step 101 2 [5; 5];
  Step 239 2 [17];
  Step 419 2 [19; 11];
  Step 20113 2 [419];
  Step 96557 2 [239; 101];
  Step 1206781 2 [20113];
  Step 7240687 2 [1206781];
  Step 107590001 2 [53; 29; 7];
  Step 255515944373312847190720520512484175977 2 [107590001; 7240687; 96557];
  Step 205115282021455665897114700593932402728804164701536103180137503955397371 2
    [255515944373312847190720520512484175977];
  Step p 2 [205115282021455665897114700593932402728804164701536103180137503955397371]
].

Definition n_certificate : list step := [
  Step 3 2 [2];
  Step 5 2 [2; 2];
  Step 7 2 [3];
  Step 11 2 [5];
  Step 17 3 [2; 2; 2];
  Step 19 2 [3; 3];
  Step 41 6 [5; 2];
  Step 113 3 [7; 2];
  Step 1409 3 [11; 2; 2];
  Step 1871 2 [17; 11];
  Step 9349 2 [41; 19];
  Step 28181 2 [1409];
  Step 120233 2 [113; 19];
  Step 1627771 2 [1871];
  Step 44706919 2 [9349];
  Step 545358713 2 [28181];
  Step 297159362677 2 [1627771];
  Step 174723607534414371449 2 [44706919; 120233];
  Step 29047611873442575647497758179 2 [297159362677; 545358713];
  Step 341948486974166000522343609283189 2 [29047611873442575647497758179];
  Step n 2 [341948486974166000522343609283189; 174723607534414371449]
].
