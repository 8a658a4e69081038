(** Montgomery's product modulo n, which the engine composes from raw products and a subtraction. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Field.AdderCorrect Field.Montgomery Field.MultiplierCorrect Field.Stepping.
From K1 Require Import Spec.Contracts Spec.Numbers Spec.StraightLine.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

Lemma run_whole f a b result :
  0 <= a < R -> 0 <= b < R -> computes whole f [a; b] result <-> run f [a; b] = [result] /\ 0 <= result < R.
Proof.
  intros Ha Hb.
  change (run f [a mod R; b mod R] = [result mod R] /\ 0 <= result < R
          <-> run f [a; b] = [result] /\ 0 <= result < R).
  rewrite (Z.mod_small a), (Z.mod_small b) by easy.
  split; intros [E H]; now rewrite Z.mod_small in * by easy.
Qed.

Opaque k1_mul_wide k1_fn_sub.

Ltac call contract := erewrite run_call; [|list_variables; reflexivity|contract].

Lemma fn_mul_correct : binary whole k1_fn_mul n (fun a b => a * b * R_inverse n mod n).
Proof.
  intros a b Ha Hb. assert (Hn : 1 < n < R) by easy.
  assert (Hmod : forall x, 0 <= x mod R < R) by (intros; now apply Z.mod_pos_bound).
  apply run_whole; try lia. split; [|pose proof (Z.mod_pos_bound (a * b * R_inverse n) n); lia].
  let f := eval unfold k1_fn_mul in k1_fn_mul in
  lazymatch f with Function _ ?code =>
    change (execute code [a mod R; b mod R] = [a * b * R_inverse n mod n]) end.
  rewrite (Z.mod_small a), (Z.mod_small b) by lia.
  call ltac:(idtac; apply mul_wide_correct; lia).
  call ltac:(idtac; apply mul_wide_correct; easy).
  call ltac:(idtac; apply (mul_wide_correct _ n); easy).
  assert (Sub : forall x y, 0 <= x < n -> 0 <= y < n -> run k1_fn_sub [x; y] = [(x - y) mod n]).
  { intros x y Hx Hy. apply run_whole; try lia. now apply fn_sub_correct. }
  call ltac:(idtac; apply Sub; apply upper_half_below; (apply Hmod || lia)).
  cbv [execute map read app nth N.to_nat Pos.to_nat Pos.iter_op Nat.add]. f_equal.
  apply montgomery_reduction; now vm_compute.
Qed.
