(** Inverses modulo p and n from the inverter's two words, and products modulo n. *)
From Coq Require Import Bool Lia List ZArith ZifyBool Znumtheory.
From K1 Require Import Chosen.Constants Curve.PrimeField Field.Montgomery Microcode.Operations Primality.Moduli.
From K1 Require Import Spec.Curve Spec.Instructions Spec.Inverter Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context {B : builder}.

  Definition inverter_word (scalar : bool) (x : term) (high : bool) : term :=
    applied (Inverse (read_after x scalar high) high) [x; constant (Z.b2z scalar)].

  Definition inverted (scalar : bool) (x : term) : term :=
    let word := inverter_word scalar x in
    let wrap := R - modulus scalar in
    let rest := sub_mod scalar (reduce scalar (word false)) (constant (wrap * 2 ^ 11)) in
    let magnitude := add_mod scalar rest (lower (both (word true) (constant 4095)) (constant wrap)) in
    choose (less (constant 4095) (word true)) (sub_mod scalar (constant 0) magnitude) magnitude.

  Definition montgomery_product (a b : term) : term :=
    sub_mod true (upper a b) (upper (lower (lower a b) (constant n_inverse)) (constant n)).

  Definition to_montgomery (a : term) : term := montgomery_product a (constant (R * R mod n)).
End Reference.

Lemma inverse_unique m x y : prime m -> 2 < m -> x * y mod m = 1 -> y mod m = inverse m x.
Proof.
  intros Prime Odd E. assert (Nonzero : x mod m <> 0) by (intros Zero; now rewrite <- Zmult_mod_idemp_l, Zero in E).
  rewrite <- (Z.mul_1_r y), <- (inverse_inverts m Prime Odd x Nonzero), Zmult_mod_idemp_r, Z.mul_assoc, (Z.mul_comm y).
  rewrite <- Zmult_mod_idemp_l, E, Z.mul_1_l. apply Zmod_mod.
Qed.

Section Correct.
  Context `{V : faithful}.

  (** What zero gives is never used, but it must be reduced. *)
  Lemma inverted_value scalar t x : value t = x mod modulus scalar ->
    exists y, value (inverted scalar t) = y mod modulus scalar
              /\ (x mod modulus scalar <> 0 -> y mod modulus scalar = inverse (modulus scalar) x).
  Proof.
    intros T. pose proof (modulus_range scalar) as Range.
    destruct (inversion m units scalar (value t)) as (low & high & Read & Low & High & Inverts).
    { rewrite T. apply Z.mod_pos_bound. lia. }
    exists (inverter_value low high). split.
    2:{ rewrite <- T. intros E%Inverts. rewrite T, Zmult_mod_idemp_l in E.
        apply inverse_unique; [destruct scalar; [exact n_is_prime|exact p_is_prime]|lia|exact E]. }
    unfold inverted. cbv zeta.
    assert (Word : forall which, value (inverter_word scalar t which) = if which then high else low).
    { intros which. unfold inverter_word. by_meaning. rewrite constant_value by now destruct scalar.
      replace (Z.b2z scalar =? 1) with scalar by now destruct scalar.
      destruct (Read _ (read_in_time t scalar which)) as [L H]. destruct which; rewrite ?L, ?H; apply cut_keeps; lia. }
    assert (Wrap : 0 <= R - modulus scalar < 2 ^ 240) by now destruct scalar.
    assert (Excess : 0 <= high mod 2 ^ 12 < 2 ^ 12) by now apply Z.mod_pos_bound.
    set (magnitude := add_mod _ _ _). assert (Magnitude : value magnitude = (low + R * (high mod 2 ^ 12 - 2 ^ 11)) mod modulus scalar).
    { rewrite <- (Z_mod_plus_full _ (2 ^ 11 - high mod 2 ^ 12)).
      replace (low + _ + _) with (low - (R - modulus scalar) * 2 ^ 11 + high mod 2 ^ 12 * (R - modulus scalar)) by ring.
      apply add_value; [apply sub_value; [now rewrite reduce_value, Word|apply constant_residue; lia]|].
      rewrite lower_value, both_value, Word, !constant_value, (Z.land_ones _ 12), !(Z.mod_small (_ * _)); nia. }
    rewrite (choose_value _ _ _ _ (less_value _ _)), Word, constant_value by (clear; easy). unfold inverter_value.
    replace (high <? 2 ^ 12) with (negb (4095 <? high)) by (clear; lia).
    case (4095 <? high); cbn [negb]; [|rewrite Z.mul_1_l; exact Magnitude].
    rewrite (sub_value _ _ _ 0 _ (constant_residue scalar 0 ltac:(clear - Range; lia)) Magnitude). reflexivity.
  Qed.

  Lemma montgomery_value a b x y : value a = x mod n -> value b = y mod n ->
    value (montgomery_product a b) = x * y * R_inverse n mod n.
  Proof.
    intros A C. assert (Hn : 1 < n < R) by easy. pose proof (Z.mod_pos_bound y n).
    unfold montgomery_product. erewrite (sub_value true).
    2, 3: symmetry; apply Z.mod_small; rewrite upper_value; apply upper_half_below; [apply value_fits|rewrite ?constant_value; lia].
    rewrite !upper_value, !lower_value, !constant_value by easy. cbn [modulus].
    rewrite (montgomery_reduction R n n_inverse (R_inverse n)) by now vm_compute.
    now rewrite <- Zmult_mod_idemp_l, A, C, <- Zmult_mod, Zmult_mod_idemp_l.
  Qed.

  Lemma to_montgomery_value a x : value a = x mod n -> value (to_montgomery a) = x * (R * R) * R_inverse n mod n.
  Proof. intros A. apply (montgomery_value _ _ _ _ A), constant_value. now vm_compute. Qed.

  (** One factor in Montgomery's form makes a plain product. *)
  Lemma radix_cancels x y : x * (y * (R * R) * R_inverse n) * R_inverse n mod n = x * y mod n.
  Proof.
    replace (x * _ * _) with (x * y * (R * R * R_inverse n * R_inverse n)) by (generalize R (R_inverse n); intros; ring).
    rewrite <- Zmult_mod_idemp_r. replace (R * R * R_inverse n * R_inverse n mod n) with 1 by now vm_compute. now rewrite Z.mul_1_r.
  Qed.

  Lemma plain_product a b x y : value a = x mod n -> value b = y mod n ->
    value (montgomery_product a (to_montgomery b)) = x * y mod n.
  Proof. intros A C%to_montgomery_value. rewrite (montgomery_value _ _ _ _ A C). apply radix_cancels. Qed.
End Correct.
