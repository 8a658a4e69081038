(** p and n are prime. Each step of a certificate rests on smaller primes before it. *)
From Coq Require Import List ZArith Znumtheory.
From K1 Require Import Primality.Certificate Spec.Secp256k1.
Import ListNotations.
Local Open Scope Z_scope.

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

Lemma p_is_prime : prime p.
Proof. apply (certified_prime p_certificate). vm_cast_no_check (eq_refl true). Qed.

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

Lemma n_is_prime : prime n.
Proof. apply (certified_prime n_certificate). vm_cast_no_check (eq_refl true). Qed.
