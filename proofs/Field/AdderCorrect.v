(** Each mode of the adder's kernel meets its contract. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Checker.Claim Checker.Contract Field.Tactics.
From K1 Require Import Spec.Contracts Spec.Numbers Spec.StraightLine.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

Lemma fp_add_correct : binary whole k1_fp_add p (fun a b => (a + b) mod p).
Proof. by_checker. Qed.

Lemma fp_sub_correct : binary whole k1_fp_sub p (fun a b => (a - b) mod p).
Proof. by_checker. Qed.

Lemma fn_add_correct : binary whole k1_fn_add n (fun a b => (a + b) mod n).
Proof. by_checker. Qed.

Lemma fn_sub_correct : binary whole k1_fn_sub n (fun a b => (a - b) mod n).
Proof. by_checker. Qed.

Ltac by_checker_with_zero :=
  intros a Ha; pose (b := 0); assert (0 <= b < 1) by (unfold b; lia);
  change [a; 0] with [a; b]; check_computes 2%nat a b R 1.

Lemma fp_add_reduces : forall a, 0 <= a < R -> computes whole k1_fp_add [a; 0] (a mod p).
Proof. by_checker_with_zero. Qed.

Lemma fn_add_reduces : forall a, 0 <= a < R -> computes whole k1_fn_add [a; 0] (a mod n).
Proof. by_checker_with_zero. Qed.

(** The result is 0 or R - 1, and a - b + R * (result / (R - 1)) lies in [0, R). *)
Definition less_claims : list claim :=
  let e := Plus (Times (Number (R - 1)) (Minus A B)) (Times (Number R) Result) in
  [MultipleOf (R - 1) Result; NonNegative e; NonNegative (Minus (Number ((R - 1) * (R - 1))) e)].

Lemma less_correct : binary whole k1_less R (fun a b => if a <? b then R - 1 else 0).
Proof.
  assert (C : check (Signature whole 2 whole (below R) (below R)) k1_less less_claims = true) by run_checker.
  intros a b Ha Hb.
  destruct (check_sound _ _ _ C a b (within_below _ _ Ha) (within_below _ _ Hb))
    as (result & E & Hfit & Hclaims).
  replace (if a <? b then R - 1 else 0) with result; [now split|]. clear C E.
  apply Forall_cons_iff in Hclaims as [[k Hk] [Hlow Hhigh%Forall_inv]%Forall_cons_iff].
  cbn [claim_holds denote] in *. change (0 <= result < R) in Hfit. unfold R in *.
  destruct (Z.ltb_spec a b); lia.
Qed.

Definition all_correct :=
  conj fp_add_correct (conj fp_sub_correct (conj fn_add_correct (conj fn_sub_correct
    (conj fp_add_reduces (conj fn_add_reduces less_correct))))).
