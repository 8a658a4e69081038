(** Each mode of the multiplier's kernel meets its contract. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Checker.Claim Checker.Contract Field.Tactics.
From K1 Require Import Spec.Contracts Spec.Numbers Spec.StraightLine.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

Lemma fp_mul_correct : binary whole k1_fp_mul R (fun a b => a * b mod p).
Proof. by_checker. Qed.

(** Stated for any function, so that no tactic is tempted to unfold the real one. *)
Lemma wide_product f :
  check (Signature whole 2 (Build_layout 256 2) (below R) (below R)) f (residue_of (Times A B) (R * R)) = true ->
  forall a b, 0 <= a < R -> 0 <= b < R -> run f [a; b] = [a * b mod R; a * b / R].
Proof.
  intros C a b Ha Hb.
  destruct (check_sound _ _ _ C a b (within_below _ _ Ha) (within_below _ _ Hb))
    as (result & E & Hfit & Hclaims).
  clear C. apply residue_of_sound in Hclaims; [|easy]. cbn [denote] in Hclaims.
  assert (Hab : 0 <= a * b < R * R) by (clear - Ha Hb; nia). rewrite Z.mod_small in Hclaims by easy.
  change (run f [a mod R; b mod R] = [result mod R; (result / R) mod R]) in E.
  rewrite (Z.mod_small a), (Z.mod_small b), Hclaims, (Z.mod_small (_ / _)) in E; try easy.
  split; [apply Z.div_pos|apply Z.div_lt_upper_bound]; lia.
Qed.

Lemma mul_wide_correct :
  forall a b, 0 <= a < R -> 0 <= b < R -> run k1_mul_wide [a; b] = [a * b mod R; a * b / R].
Proof. apply wide_product. run_checker. Qed.
