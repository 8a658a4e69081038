(** Bit fields as arithmetic, and the ranges of the digits. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Spec.Instructions Spec.Numbers.
Local Open Scope Z_scope.

Notation fits x := (0 <= x < R).

Lemma bits_spec low count x : 0 <= low -> 0 <= count -> bits low count x = x / 2 ^ low mod 2 ^ count.
Proof. intros. unfold bits. now rewrite Z.land_ones, Z.shiftr_div_pow2. Qed.

Lemma bits_range low count x : 0 <= count -> 0 <= bits low count x < 2 ^ count.
Proof. intros. unfold bits. rewrite Z.land_ones by assumption. apply Z.mod_pos_bound. lia. Qed.

Lemma low_bits count x : 0 <= count -> bits 0 count x = x mod 2 ^ count.
Proof. intros. now rewrite bits_spec, Z.div_1_r. Qed.

Lemma cut_fits x : fits (bits 0 256 x).
Proof. now apply bits_range. Qed.

Lemma cut_keeps x : fits x -> bits 0 256 x = x.
Proof. intros. rewrite low_bits by easy. now apply Z.mod_small. Qed.

Lemma lxor_below count x y : 0 <= x < 2 ^ count -> 0 <= y < 2 ^ count -> 0 <= Z.lxor x y < 2 ^ count.
Proof.
  intros X Y. assert (0 <= count) by (destruct count; cbn in X; lia).
  replace (Z.lxor x y) with (bits 0 count (Z.lxor x y)); [now apply bits_range|].
  rewrite <- (Z.mod_small x _ X), <- (Z.mod_small y _ Y), <- !Z.land_ones by assumption.
  apply Z.bits_inj'. intros i _. unfold bits. rewrite Z.shiftr_0_r, Z.land_spec, !Z.lxor_spec, !Z.land_spec.
  now destruct (Z.testbit x i), (Z.testbit y i), (Z.testbit _ i).
Qed.

(** Numbers with no bit in common. *)
Lemma lxor_apart count high low : 0 <= count -> 0 <= low < 2 ^ count -> Z.lxor (high * 2 ^ count) low = high * 2 ^ count + low.
Proof.
  intros Count Low. symmetry. apply Z.add_nocarry_lxor, Z.bits_inj'. intros i I. rewrite Z.land_spec, Z.bits_0.
  destruct (Z.lt_ge_cases i count); [now rewrite Z.mul_pow2_bits_low|].
  rewrite <- (Z.mod_small _ _ Low), Z.mod_pow2_bits_high by lia. apply Bool.andb_false_r.
Qed.

Lemma index_of negative place : index (digit_of negative place) = place.
Proof. unfold index, digit_of. rewrite Z.shiftr_div_pow2 by easy. destruct negative; cbn [Z.b2z]; Z.div_mod_to_equations; lia. Qed.

Lemma sign_of negative place : is_negative (digit_of negative place) = negative.
Proof. unfold is_negative, digit_of. rewrite low_bits by easy. destruct negative; cbn [Z.b2z]; Z.div_mod_to_equations; lia. Qed.

Lemma window_digit_fits number cursor : fits (window_digit number cursor).
Proof.
  unfold window_digit, digit_of, R. set (window := bits _ 5 _). assert (0 <= window < 2 ^ 5) by now apply bits_range.
  destruct (Z.ltb_spec window 16); cbn [Z.b2z]; lia.
Qed.

Lemma comb_digit_fits number cursor : fits (comb_digit number cursor).
Proof.
  unfold comb_digit, digit_of, R. pose proof (bits_range 0 3 cursor ltac:(easy)). set (teeth := fold_right _ _ _).
  assert (0 <= teeth < 256).
  { subst teeth. cbn [fold_right].
    repeat match goal with |- context [bits ?low 1 number] =>
      generalize (bits_range low 1 number ltac:(easy)); generalize (bits low 1 number); intros ? ? end. lia. }
  destruct (Z.ltb_spec teeth 128); cbn [Z.b2z]; lia.
Qed.
