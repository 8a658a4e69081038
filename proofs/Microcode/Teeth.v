(** The comb's recoding: bit i of a number stands for 2^i if it is set, and for -2^i if not. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Microcode.Bits Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Definition horner (radix : Z) (digit : nat -> Z) (count : nat) : Z :=
  fold_right (fun i higher => digit i + radix * higher) 0 (seq 0 count).

Definition bit (x : Z) (place : nat) : Z := bits (Z.of_nat place) 1 x.

Definition weight (block : Z) (tooth : nat -> Z) : Z := 2 ^ (32 * block) * horner 16 (fun i => 2 * tooth i - 1) 8.

(** The table's point [place] is this multiple of G / 2. *)
Definition table_scalar (place : Z) : Z := weight (place / 128) (bit (128 + place mod 128)).

Definition entry_scalar (number : Z) (column block : nat) : Z :=
  weight (Z.of_nat block) (fun i => bit number (32 * block + 4 * i + column)).

Definition column_scalar (number : Z) (column : nat) : Z := horner 1 (entry_scalar number column) 8.

Lemma bit_is_boolean low x : exists b, bits low 1 x = Z.b2z b.
Proof. pose proof (bits_range low 1 x ltac:(easy)). exists (bits low 1 x =? 1). destruct (Z.eqb_spec (bits low 1 x) 1); cbn [Z.b2z]; lia. Qed.

Lemma comb_digit_scalar number column block : (column < 4)%nat -> (block < 8)%nat ->
  let digit := comb_digit number (Z.of_nat (8 * column + block)) in
  0 <= index digit < 1024
  /\ entry_scalar number column block = if is_negative digit then - table_scalar (index digit) else table_scalar (index digit).
Proof.
  intros Column Block. unfold comb_digit, entry_scalar, table_scalar, weight, bit.
  replace (bits 0 3 _) with (Z.of_nat block) by (rewrite low_bits by easy; Z.div_mod_to_equations; lia).
  replace (bits 3 2 _) with (Z.of_nat column) by (rewrite bits_spec by easy; Z.div_mod_to_equations; lia).
  set (teeth := fold_right _ _ _). set (signed := horner 16 (fun i => 2 * bits _ 1 number - 1) 8).
  set (of_place := fun place => horner 16 (fun i => 2 * bits (Z.of_nat i) 1 (128 + place) - 1) 8).
  assert (Teeth : 0 <= teeth < 256 /\ signed = if teeth <? 128 then - of_place (127 - teeth) else of_place (teeth - 128)).
  { subst teeth signed. cbv [horner seq fold_right]. rewrite !Nat2Z.inj_add, !Nat2Z.inj_mul. cbn [Z.of_nat Pos.of_succ_nat Pos.succ].
    repeat match goal with |- context [bits ?low 1 number] => destruct (bit_is_boolean low number) as [? ->] end.
    repeat match goal with b : bool |- _ => destruct b end; now vm_compute. }
  destruct Teeth as [Range ->]. clearbody teeth. cbv zeta. destruct (Z.ltb_spec teeth 128); rewrite index_of, sign_of.
  all: split; [lia|]; rewrite (Z.mul_comm 128), Z.div_add_l, (Z.add_comm (_ * 128)), Z.mod_add, Z.div_small, Z.mod_small, Z.add_0_r by lia.
  all: subst of_place; cbv beta; ring.
Qed.

Lemma entry_scalar_odd number column block : exists half,
  - 2 ^ 28 <= half < 2 ^ 28 /\ entry_scalar number column block = 2 ^ (32 * Z.of_nat block) * (2 * half + 1).
Proof.
  unfold entry_scalar, weight. pose (tooth i := bit number (32 * block + 4 * i + column)).
  assert (Tooth : forall i, 0 <= tooth i < 2) by (intros; now apply (bits_range _ 1)).
  exists (horner 16 tooth 8 - 0x08888889). change (horner 16 (fun i => 2 * bit number (32 * block + 4 * i + column) - 1)) with (horner 16 (fun i => 2 * tooth i - 1)).
  clearbody tooth.
  cbv [horner seq fold_right]. split; [|ring].
  repeat match goal with |- context [tooth ?i] => generalize (tooth i) (Tooth i); intros ? ? end. lia.
Qed.

(** So the entries of two neighbouring blocks are neither equal nor opposite. *)
Lemma entries_apart number column block sign : (block < 7)%nat -> sign = 1 \/ sign = -1 ->
  0 < Z.abs (entry_scalar number column block + sign * entry_scalar number column (S block)) < 2 ^ 255.
Proof.
  intros Block Sign. destruct (entry_scalar_odd number column block) as (u & U & ->), (entry_scalar_odd number column (S block)) as (v & V & ->).
  replace (32 * Z.of_nat (S block)) with (32 * Z.of_nat block + 32) by lia. rewrite Z.pow_add_r by lia.
  assert (0 < 2 ^ (32 * Z.of_nat block) <= 2 ^ 192) as Place by (split; [apply Z.pow_pos_nonneg|apply Z.pow_le_mono_r]; lia).
  revert Place. generalize (2 ^ (32 * Z.of_nat block)). intros place Place.
  replace (_ + sign * _) with (place * (2 * u + 1 + sign * 2 ^ 32 * (2 * v + 1))) by ring. rewrite Z.abs_mul, Z.abs_eq by lia.
  assert (0 < Z.abs (2 * u + 1 + sign * 2 ^ 32 * (2 * v + 1)) < 2 ^ 63) as Odd by (destruct Sign as [-> | ->]; lia).
  revert Odd. generalize (Z.abs (2 * u + 1 + sign * 2 ^ 32 * (2 * v + 1))). clear - Place. nia.
Qed.

Lemma binary_expansion x count : forall first,
  fold_right (fun i higher => bit x i + 2 * higher) 0 (seq first count) = x / 2 ^ Z.of_nat first mod 2 ^ Z.of_nat count.
Proof.
  induction count; intros first; [symmetry; apply Z.mod_1_r|]. cbn [seq fold_right]. unfold bit at 1.
  rewrite IHcount, bits_spec, !Nat2Z.inj_succ, !Z.pow_succ_r, Z.rem_mul_r, Z.div_div, (Z.mul_comm _ 2) by lia. reflexivity.
Qed.

Theorem columns_recode number : fits number -> horner 2 (column_scalar number) 4 = 2 * number - (R - 1).
Proof.
  intros Fit. rewrite <- (Z.mod_small _ _ Fit), <- (Z.div_1_r number) at 2.
  change (number / 1 mod R) with (number / 2 ^ Z.of_nat 0 mod 2 ^ Z.of_nat 256). rewrite <- binary_expansion.
  unfold column_scalar, entry_scalar. generalize (bit number). intros b.
  cbv [horner weight seq fold_right Nat.mul Nat.add Z.of_nat Pos.of_succ_nat Pos.succ R].
  repeat match goal with |- context [2 ^ ?e] => let power := eval vm_compute in (2 ^ e) in change (2 ^ e) with power end. lia.
Qed.
