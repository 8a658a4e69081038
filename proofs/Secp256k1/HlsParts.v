(** The functions that the HLS kernel calls, each for any 256-bit operands. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Checker.Claim Checker.Contract Field.Stepping Field.Tactics.
From K1 Require Import Spec.Contracts Spec.Chosen.FieldKernel Spec.Numbers Spec.StraightLine.
From Extracted Require Import Hls.
Import ListNotations.
Local Open Scope Z_scope.

Definition dettman : layout := {| limb_bits := 26; limb_count := 10 |}.
Definition product_limit : Z := 2 ^ 256 + 2 ^ 248.

Ltac checked s f claims x y :=
  let H := fresh in
  assert (H : check s f claims = true) by run_checker;
  apply check_sound with (a := x) (b := y) in H; [|apply within_below; (assumption || lia)..];
  destruct H as (result & E & Hfit & Hclaims).

Lemma product_correct a b : 0 <= a < R -> 0 <= b < R ->
  exists w, run k1_field_product (limbs words a ++ limbs words b) = limbs dettman w
    /\ 0 <= w < product_limit /\ w mod p = a * b mod p.
Proof.
  intros Ha Hb.
  checked (Signature words 2 dettman (below R) (below R)) k1_field_product
    [MultipleOf p (Minus Result (Times A B)); Below product_limit] a b.
  apply Forall_cons_iff in Hclaims as [[k Hk] Hbelow%Forall_inv]. cbn [denote claim_holds] in *.
  exists result. split; [exact E|clear E]. split; [lia|].
  replace result with (a * b + k * p) by lia. now apply Z.mod_add.
Qed.

Lemma reduce_correct w : 0 <= w < product_limit -> run k1_field_reduce (limbs dettman w) = limbs words (w mod p).
Proof.
  intros Hw. checked (Signature dettman 1 words (below product_limit) (below 1)) k1_field_reduce (residue_of A p) w 0.
  apply residue_of_sound in Hclaims; [|apply Hfit]. rewrite Hclaims in E. exact E.
Qed.

Lemma out_of_range_correct a : 0 <= a < R ->
  run k1_field_out_of_range (limbs words a) = [if a <? p then 0 else 1].
Proof.
  intros Ha. pose (left_over := Minus (Plus A (Number (R - p))) (Times Result (Number R))).
  checked (Signature words 1 (Build_layout 32 1) (below R) (below 1)) k1_field_out_of_range
    [NonNegative left_over; NonNegative (Minus (Number (R - 1)) left_over)] a 0.
  apply Forall_cons_iff in Hclaims as [Hlow Hhigh%Forall_inv]. cbn [left_over denote claim_holds] in *.
  replace (if a <? p then 0 else 1) with (result mod 2 ^ 32); [exact E|].
  rewrite Z.mod_small by exact Hfit. destruct (Z.ltb_spec a p); unfold R, p in *; lia.
Qed.

Lemma add_correct : binary words fiat_add p (fun a b => (a + b) mod p).
Proof. by_checker. Qed.

Lemma sub_correct : binary words fiat_sub p (fun a b => (a - b) mod p).
Proof. by_checker. Qed.

(** The kernel calls these two before it knows that the operands are in range. *)
Lemma total f meaning :
  check (Signature words 2 words (below R) (below R)) f [] = true -> binary words f p meaning ->
  forall a b, 0 <= a < R -> 0 <= b < R ->
  exists result, run f (limbs words a ++ limbs words b) = limbs words result
    /\ (a < p -> b < p -> limbs words result = limbs words (meaning a b)).
Proof.
  intros Hany Hreduced a b Ha Hb.
  destruct (check_sound _ _ _ Hany a b) as (result & E & _); [now apply within_below..|].
  exists result. split; [exact E|]. intros Hap Hbp.
  destruct (Hreduced a b) as [<- _]; [lia..|]. symmetry. exact E.
Qed.

Definition add_total := total fiat_add _ ltac:(run_checker) add_correct.
Definition sub_total := total fiat_sub _ ltac:(run_checker) sub_correct.

Lemma choose_word_correct c x y :
  run k1_field_choose_word [c; x; y] = [if c mod 2 ^ 32 =? 0 then y mod 2 ^ 32 else x mod 2 ^ 32].
Proof.
  cbv -[Z.modulo Z.pow Z.eqb]. f_equal.
  destruct (c mod 2 ^ 32 =? 0); [exact (Zmod_mod y _)|exact (Zmod_mod x _)].
Qed.

Lemma choose_correct c x y :
  run k1_field_choose (c :: limbs words x ++ limbs words y)
  = limbs words (if c mod 2 ^ 32 =? 0 then y else x).
Proof.
  unfold k1_field_choose. rewrite run_enter by reflexivity.
  cbv [limbs split words limb_bits limb_count]. list_variables.
  do 8 (erewrite run_call; [|list_variables; reflexivity|apply choose_word_correct]; list_variables).
  cbv [execute]. list_variables. rewrite !Zmod_mod. now destruct (c mod 2 ^ 32 =? 0).
Qed.
