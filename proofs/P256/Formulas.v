(** Sums and doubles for a = -3, as bluespec/microcode/points.py has them. *)
From Coq Require Import ZArith.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.PrimeField Curve.Projective Curve.Scaled.
From K1 Require Import Microcode.Operations Microcode.Points Spec.Numbers.

Section Reference.
  Context {B : builder}.
  Local Open Scope term_scope.

  Definition summed_apart : affine -> affine -> projective := by_chord (fun a => a) (fun a => a).

  Definition factored '(Products xx yy zz xy yz xz) : factors :=
    let shift := thrice (xz - zz * constant curve_b) in
    Factors (thrice xx - thrice zz) xy yz (thrice (xz * constant curve_b - (xx + thrice zz))) (yy + shift) (yy - shift).

  Definition doubled (P : projective) : projective := in_five (factored (of_points P P)).
End Reference.

Local Open Scope F_scope.

Lemma unscaled P a : scaled P a <-> represents P a.
Proof.
  enough (E : stretched P = P) by (unfold scaled; now rewrite E).
  destruct P as [[]]. cbv [stretched x_stretch y_stretch]. each_coordinate; ring.
Qed.

Section Correct.
  Context `{V : faithful}.

  Lemma factored_correct P c : multiplied P c -> towards c (factored P).
  Proof.
    destruct P as [t1 t2 t3 t4 t5 t6]. intros [? ? ? ? ? ? ? ? A%(proj1 (unscaled _ _)) C%(proj1 (unscaled _ _)) -> ? ? ? ? ? ?]. cbn [xx yy zz xy yz xz factored] in *.
    eapply Towards; [apply (proj2 (unscaled _ _)); exact (complete_sum_correct _ _ _ _ A C)|..]; unfold curve_a; by_formula.
  Qed.

  Lemma doubled_sum P a : stands P a -> stands (doubled P) (a ⊕ a).
  Proof. intros A. now apply crossed_correct, factored_correct, points_correct. Qed.

  Lemma summed_apart_correct P Q a b : affine_stands P a -> affine_stands Q b -> a <> b -> a ⊕ b <> zero ->
    stands (summed_apart P Q) (a ⊕ b).
  Proof. apply (chord_correct #1 #1); [intros ? ? ?; by_formula..|split; by_computation]. Qed.
End Correct.
