(** Multiplying x by a cube root of one multiplies the point by a cube root of one modulo n. *)
From Coq Require Import ZArith.
From K1 Require Import Curve.Evaluation Curve.Coordinates Curve.Group Curve.Multiples Curve.Order.
From K1 Require Import Curve.PrimeField Curve.Projective Curve.Scaled Spec.Chosen.Endomorphism Spec.Curve Spec.Numbers.
Local Open Scope F_scope.

Lemma represents_one P a b : represents P a -> represents P b -> a = b.
Proof.
  destruct P as [[X Y] Z]. rewrite <- (of_Z_val p X), <- (of_Z_val p Y), <- (of_Z_val p Z).
  intros A%(into_point_correct (val X, val Y, val Z)) B%(into_point_correct (val X, val Y, val Z)).
  apply to_point_injective. now rewrite <- A.
Qed.

Section Rotation.
  Context (root : F) (cube : root * root * root = 1).

  Lemma rotation a : {b | coordinates b = option_map (fun '(x, y) => (root * x, y)) (coordinates a)}.
  Proof.
    destruct (coordinates a) as [[x y]|] eqn:A; [|exists zero; reflexivity].
    apply element_at. rewrite (equation _ _ _ A). unfold curve_a. ring [cube].
  Qed.

  Definition rotated (a : element) : element := proj1_sig (rotation a).

  Lemma rotated_represents X Y Z a : represents (X, Y, Z) a -> represents (root * X, Y, Z) (rotated a).
  Proof.
    intros (c & C & E). exists c. split; [assumption|]. unfold rotated. destruct (rotation a) as [b B].
    cbn [proj1_sig]. rewrite B. destruct (coordinates a) as [[x y]|]; cbv [scale lift option_map] in *;
      apply pair_equal_spec in E as [[-> ->]%pair_equal_spec ->]; each_coordinate; ring.
  Qed.

  Lemma rotated_plus a b : rotated (a ⊕ b) = rotated a ⊕ rotated b.
  Proof.
    assert (Lifts : forall a, exists X Y Z, represents (X, Y, Z) a).
    { intros x. pose proof (from_point_correct x) as H. destruct (from_point _) as [[]]. do 3 eexists. exact H. }
    destruct (Lifts a) as (X1 & Y1 & Z1 & A), (Lifts b) as (X2 & Y2 & Z2 & B).
    eapply represents_one; [apply rotated_represents, (complete_sum_correct _ _ _ _ A B)|].
    apply rotated_represents in A, B. destruct (complete_sum_correct _ _ _ _ A B) as (c & C & E).
    exists c. split; [assumption|]. rewrite <- E. each_coordinate; unfold curve_a; ring [cube].
  Qed.

  Lemma to_point_rotated a x y : to_point a = Affine x y -> to_point (rotated a) = Affine (val (root * #x)) y.
  Proof.
    unfold to_point, rotated. destruct (rotation a) as [b B]. cbn [proj1_sig]. rewrite B.
    destruct (coordinates a) as [[]|]; [|discriminate]. intros [= <- <-]. now rewrite of_Z_val.
  Qed.

  (** What holds of G holds of every point, since each is a multiple of G. *)
  Lemma rotation_multiplies k x y : (0 <= k)%Z -> G = Affine x y -> times k G = Affine (val (root * #x)) y ->
    forall a, rotated a = k · a.
  Proof.
    intros Hk EG E a. destruct generator as [g Hg]. destruct (g_generates g Hg a) as (j & _ & ->).
    rewrite (multiple_map rotated _ _ rotated_plus), <- multiple_mul, Z.mul_comm, multiple_mul. f_equal.
    apply to_point_injective. rewrite to_point_multiple, Hg, E by assumption. apply to_point_rotated. congruence.
  Qed.
End Rotation.

Lemma beta_cubed : #beta * #beta * #beta = 1.
Proof. by_computation. Qed.

Lemma rotated_by_beta a : rotated #beta beta_cubed a = lambda · a.
Proof.
  apply (rotation_multiplies #beta beta_cubed lambda _ _ ltac:(discriminate) eq_refl).
  rewrite (fast_times_correct _ _ G_on_curve).
  lazymatch goal with |- _ = ?P => let Q := eval vm_compute in P in vm_cast_no_check (eq_refl Q) end.
Qed.

Lemma beta_represents X Y Z a : represents (X, Y, Z) a -> represents (#beta * X, Y, Z) (lambda · a).
Proof. rewrite <- rotated_by_beta. apply rotated_represents. Qed.

Lemma scaled_lambda X Y Z a : scaled (X, Y, Z) a -> scaled (X * #beta, Y, Z) (lambda · a).
Proof. intros A%beta_represents. apply (eq_ind _ (fun P => represents P _) A). cbv [stretched]. each_coordinate; ring. Qed.

Theorem lambda_times x y : on_curve (Affine x y) = true -> times lambda (Affine x y) = Affine (beta * x mod p) y.
Proof.
  intros [a A]%on_curve_iff. rewrite <- A, <- to_point_multiple, <- rotated_by_beta by discriminate.
  rewrite (to_point_rotated _ _ _ _ _ A), <- of_Z_mul. reflexivity.
Qed.
