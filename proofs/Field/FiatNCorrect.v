(** Fiat-Crypto's functions modulo n meet their specifications. *)
From Coq Require Import ZArith.
From K1 Require Import Field.Tactics Spec.Contracts Spec.Numbers.
From Extracted Require Import FiatN.
Local Open Scope Z_scope.

Lemma add_correct : binary layout add n (fun a b => (a + b) mod n).
Proof. by_checker. Qed.

Lemma sub_correct : binary layout sub n (fun a b => (a - b) mod n).
Proof. by_checker. Qed.

Lemma opp_correct : unary layout opp n (fun a => (0 - a) mod n).
Proof. by_checker. Qed.

Lemma from_montgomery_correct : unary layout from_montgomery n (fun a => a * R_inverse n mod n).
Proof. by_checker. Qed.

Lemma to_montgomery_correct : unary layout to_montgomery n (fun a => a * R mod n).
Proof. by_checker. Qed.

Lemma square_correct : unary layout square n (fun a => a * a * R_inverse n mod n).
Proof. by_checker. Qed.

Lemma mul_correct : binary layout mul n (fun a b => a * b * R_inverse n mod n).
Proof. by_checker. Qed.

Definition all_correct :=
  conj add_correct (conj sub_correct (conj mul_correct (conj square_correct
    (conj opp_correct (conj to_montgomery_correct from_montgomery_correct))))).
