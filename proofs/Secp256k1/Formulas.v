(** Sums and doubles on 3 y^2 = 4 x^3 + 1, as bluespec/microcode/points.py has them. *)
From Coq Require Import ZArith.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.PrimeField Curve.Projective Curve.Scaled.
From K1 Require Import Microcode.Operations Microcode.Points Spec.Numbers.

Section Reference.
  Context {B : builder}.
  Local Open Scope term_scope.

  Definition factored '(Products xx yy zz xy yz xz) : factors :=
    Factors (twice (twice xx)) xy yz xz (yy - zz) (yy + zz).

  Definition doubled '(Projective x y z) : projective :=
    let yy := y * y in let zz := z * z in let zz_3 := twice zz + zz in let more := yy + zz_3 in
    Projective (twice x * y * (yy - zz_3)) (more * more - zz_3 * twice (twice zz)) (twice yy * (y * twice (twice z))).

  Definition summed_apart : affine -> affine -> projective := by_chord thrice (fun a => twice (twice a)).
End Reference.

Local Open Scope F_scope.

Lemma x_cubed : #x_stretch * #x_stretch * #x_stretch = #28.
Proof. by_computation. Qed.
Lemma y_squared : #y_stretch * #y_stretch = #21.
Proof. by_computation. Qed.

Definition scaled_sum '((X1, Y1, Z1) : triple) '((X2, Y2, Z2) : triple) : triple :=
  crossing (#4 * (X1 * X2)) (X1 * Y2 + X2 * Y1) (Y1 * Z2 + Y2 * Z1) (X1 * Z2 + X2 * Z1)
           (Y1 * Y2 - Z1 * Z2) (Y1 * Y2 + Z1 * Z2).

Theorem scaled_sum_correct P Q a b : scaled P a -> scaled Q b -> scaled (scaled_sum P Q) (a ⊕ b).
Proof.
  intros A B. apply (represents_rescaled (#21 * #y_stretch)); [by_computation|].
  replace (scale _ _) with (complete_sum (stretched P) (stretched Q)); [now apply complete_sum_correct|].
  destruct P as [[]], Q as [[]]. cbv [stretched scaled_sum]. each_coordinate; unfold curve_a, curve_b; ring [x_cubed y_squared].
Qed.

Lemma scaled_equation X Y Z a : scaled (X, Y, Z) a -> #4 * X * X * X = #3 * Y * Y * Z - Z * Z * Z.
Proof.
  intros (c & _ & E). assert (Seven : #7 <> 0) by by_computation.
  assert (Curve : (#x_stretch * X) * (#x_stretch * X) * (#x_stretch * X) = (#y_stretch * Y) * (#y_stretch * Y) * Z - #7 * Z * Z * Z).
  { destruct (coordinates a) as [[x y]|] eqn:A; cbv [stretched scale lift] in E;
      apply pair_equal_spec in E as [[-> ->]%pair_equal_spec ->]; [|ring].
    apply equation in A. unfold curve_a, curve_b in A. ring [A]. }
  transitivity ((#x_stretch * X) * (#x_stretch * X) * (#x_stretch * X) / #7); [|rewrite Curve]; now field [x_cubed y_squared].
Qed.

Theorem scaled_double_correct X Y Z a : scaled (X, Y, Z) a ->
  scaled (#2 * X * Y * (Y * Y - #3 * Z * Z), (Y * Y + #3 * Z * Z) * (Y * Y + #3 * Z * Z) - #12 * Z * Z * Z * Z, #8 * Y * Y * Y * Z) (a ⊕ a).
Proof.
  intros A. pose proof (scaled_equation _ _ _ _ A) as Curve. apply (eq_ind _ (fun P => scaled P _) (scaled_sum_correct _ _ _ _ A A)).
  cbv [scaled_sum]. each_coordinate; [ring| |].
  - transitivity (Y * Y * Y * Y - Z * Z * Z * Z + #2 * Z * (#4 * X * X * X)); [|rewrite Curve]; ring.
  - transitivity (#2 * Y * Z * (Y * Y + Z * Z) + #2 * Y * (#4 * X * X * X)); [|rewrite Curve]; ring.
Qed.

Section Correct.
  Context `{V : faithful}.

  Lemma factored_correct P c : multiplied P c -> towards c (factored P).
  Proof.
    destruct P as [t1 t2 t3 t4 t5 t6]. intros [? ? ? ? ? ? ? ? A C -> ? ? ? ? ? ?]. cbn [xx yy zz xy yz xz factored] in *.
    eapply Towards; [exact (scaled_sum_correct _ _ _ _ A C)|..]; by_formula.
  Qed.

  Lemma doubled_sum P a : stands P a -> stands (doubled P) (a ⊕ a).
  Proof.
    destruct P as [tx ty tz]. intros (? & ? & ? & (? & ? & ?) & A%scaled_double_correct).
    do 3 eexists. split; [|exact A]. cbn [doubled X Y W] in *. split; [|split]; by_formula.
  Qed.

  Lemma summed_apart_correct P Q a b : affine_stands P a -> affine_stands Q b -> a <> b -> a ⊕ b <> zero ->
    stands (summed_apart P Q) (a ⊕ b).
  Proof. apply (chord_correct #3 #4); [intros ? ? ?; by_formula..|split; by_computation]. Qed.
End Correct.
