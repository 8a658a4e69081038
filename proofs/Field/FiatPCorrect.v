(** Fiat-Crypto's functions modulo p meet their specifications. *)
From Coq Require Import ZArith.
From K1 Require Import Field.Tactics Spec.Contracts Spec.Numbers.
From Extracted Require Import FiatP.
Local Open Scope Z_scope.

Lemma add_correct : binary layout add p (fun a b => (a + b) mod p).
Proof. by_checker. Qed.

Lemma sub_correct : binary layout sub p (fun a b => (a - b) mod p).
Proof. by_checker. Qed.

Lemma opp_correct : unary layout opp p (fun a => (0 - a) mod p).
Proof. by_checker. Qed.

Lemma from_montgomery_correct : unary layout from_montgomery p (fun a => a * R_inverse p mod p).
Proof. by_checker. Qed.

Lemma to_montgomery_correct : unary layout to_montgomery p (fun a => a * R mod p).
Proof. by_checker. Qed.

Lemma square_correct : unary layout square p (fun a => a * a * R_inverse p mod p).
Proof. by_checker. Qed.

Lemma mul_correct : binary layout mul p (fun a b => a * b * R_inverse p mod p).
Proof. by_checker. Qed.

Definition all_correct :=
  conj add_correct (conj sub_correct (conj mul_correct (conj square_correct
    (conj opp_correct (conj to_montgomery_correct from_montgomery_correct))))).
