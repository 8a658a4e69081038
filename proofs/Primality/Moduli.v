(** p and n are prime. Each step of a certificate rests on smaller primes before it. *)
From Coq Require Import ZArith Znumtheory.
From K1 Require Import Chosen.Constants Primality.Certificate Spec.Numbers.

Lemma p_is_prime : prime p.
Proof. apply (certified_prime p_certificate). vm_cast_no_check (eq_refl true). Qed.

Lemma n_is_prime : prime n.
Proof. apply (certified_prime n_certificate). vm_cast_no_check (eq_refl true). Qed.
