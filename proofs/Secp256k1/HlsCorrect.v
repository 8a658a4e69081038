(** The HLS kernel, from its parts. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Chosen.HlsParts Field.Stepping.
From K1 Require Import Spec.Chosen.FieldKernel Spec.Numbers Spec.StraightLine.
From Extracted Require Import Hls.
Import ListNotations.
Local Open Scope Z_scope.

Definition word (x : Z) (i : nat) : Z := nth i (limbs words x) 0.
Definition limb (x : Z) (i : nat) : Z := nth i (limbs dettman x) 0.

Lemma words_listed x : limbs words x = map (word x) (seq 0 8).
Proof. reflexivity. Qed.

Lemma dettman_listed x : limbs dettman x = map (limb x) (seq 0 10).
Proof. reflexivity. Qed.

Lemma word_fits x i : word x i mod 2 ^ 32 = word x i.
Proof. do 8 (destruct i as [|i]; [apply Zmod_mod|]). now destruct i. Qed.

Ltac listed :=
  lazymatch goal with
  | |- context [_ ++ limbs words ?x] => rewrite (words_listed x)
  | |- context [_ ++ limbs dettman ?x] => rewrite (dettman_listed x)
  | _ => idtac
  end; list_variables.
Ltac assignments := repeat (rewrite run_assign; list_variables).
Ltac by_contract H := erewrite run_call; [| |exact H]; [listed; assignments|list_variables; reflexivity].

Definition pick (condition if_set if_clear : Z) : Z :=
  if condition mod 2 ^ 32 =? 0 then if_clear else if_set.

(** The kernel's body, on whole numbers. *)
Lemma kernel_runs operation a b : 0 <= operation < 2 ^ 32 -> 0 <= a < R -> 0 <= b < R ->
  let second := pick (Z.lxor operation 1 mod 2 ^ 32) b a in
  let too_large x := if x <? p then 0 else 1 in
  let verdict := pick (operation / 2 ^ 2 mod 2 ^ 32) (2 mod 2 ^ 32)
                      (Z.lor (too_large a) (too_large second) mod 2 ^ 32 mod 2 ^ 32) in
  exists sum difference,
    (a < p -> b < p -> limbs words sum = limbs words ((a + b) mod p))
    /\ (a < p -> b < p -> limbs words difference = limbs words ((a - b) mod p))
    /\ run k1_field (operation :: limbs words a ++ limbs words b)
       = limbs words (pick verdict 0 (pick (Z.land operation 2 mod 2 ^ 32)
                        (pick (Z.land operation 1 mod 2 ^ 32) difference sum) (a * second mod p)))
         ++ [verdict].
Proof.
  intros Hoperation Ha Hb second too_large verdict.
  assert (Hsecond : 0 <= second < R) by (unfold second, pick; now destruct (_ =? 0)).
  destruct (product_correct a second Ha Hsecond) as (w & Eproduct & Hw & <-).
  destruct (add_total a b Ha Hb) as (sum & Esum & Hsum).
  destruct (sub_total a b Ha Hb) as (difference & Edifference & Hdifference).
  exists sum, difference. do 2 (split; [assumption|]).
  unfold k1_field. rewrite run_enter by reflexivity.
  rewrite (words_listed a), (words_listed b). list_variables.
  rewrite !word_fits, (Z.mod_small operation) by exact Hoperation. assignments.
  by_contract (choose_correct (Z.lxor operation 1 mod 2 ^ 32) b a : _ = limbs words second).
  by_contract (out_of_range_correct a Ha).
  by_contract (out_of_range_correct second Hsecond).
  by_contract (choose_word_correct (operation / 2 ^ 2 mod 2 ^ 32) 2
                 (Z.lor (too_large a) (too_large second) mod 2 ^ 32) : _ = [verdict]).
  by_contract Eproduct.
  by_contract (reduce_correct w Hw).
  by_contract Esum.
  by_contract Edifference.
  set (additive := pick _ difference sum). set (value := pick _ additive _).
  by_contract (choose_correct (Z.land operation 1 mod 2 ^ 32) difference sum : _ = limbs words additive).
  by_contract (choose_correct (Z.land operation 2 mod 2 ^ 32) additive (w mod p) : _ = limbs words value).
  by_contract (choose_correct verdict 0 value : _ = limbs words (pick verdict 0 value)).
  reflexivity.
Qed.

Lemma kernel_correct operation a b : 0 <= operation < 2 ^ 32 -> 0 <= a < R -> 0 <= b < R ->
  run k1_field (operation :: limbs words a ++ limbs words b) = field_answer operation a b.
Proof.
  intros Hoperation Ha Hb.
  destruct (kernel_runs operation a b Hoperation Ha Hb) as (sum & difference & Hsum & Hdifference & ->).
  assert (operation = 0 \/ operation = 1 \/ operation = 2 \/ operation = 3 \/ 4 <= operation)
    as [->|[->|[->|[->|Hunknown]]]] by lia.
  1,3,4: change (pick _ b a) with b. 4: change (pick _ b a) with a.
  1-4: unfold field_answer, checked, success; destruct (Z.ltb_spec a p), (Z.ltb_spec b p);
    rewrite <- ?Hsum, <- ?Hdifference by assumption; reflexivity.
  assert (Hhigh : 0 < operation / 2 ^ 2 < 2 ^ 32) by (Z.div_mod_to_equations; lia).
  replace (pick (operation / 2 ^ 2 mod 2 ^ 32) _ _) with 2.
  2:{ unfold pick at 1. rewrite Zmod_mod, (Z.mod_small (operation / _)) by lia.
      destruct (Z.eqb_spec (operation / 2 ^ 2) 0); [lia|easy]. }
  destruct operation as [|[[?|?|]|[?|?|]|]|?]; (lia || reflexivity).
Qed.
