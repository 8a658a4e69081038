(** Jacobian points, as bluespec/microcode/jacobian.py has them: x = X / Z^2 and y = Y / 2 Z^3. *)
From Coq Require Import Bool Lia ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.PrimeField Curve.Projective Curve.Scaled.
From K1 Require Import Microcode.Operations Microcode.Sums Spec.Numbers.

Section Reference.
  Context {B : builder}.
  Local Open Scope term_scope.

  (** a Z^4, which a doubling takes and gives beside the point. *)
  Definition with_slope_term (P : projective) : projective * term :=
    let zz := W P * W P in (P, zz * zz * constant (curve_a mod p)).

  Definition double '((Projective x y z, slope_term) : projective * term) : projective * term :=
    let xx := x * x in let yy := y * y in let yyyy := yy * yy in
    let slope := twice xx + (xx + slope_term) in let squared := slope * slope in
    (Projective (squared - twice x * yy) (twice slope * ((twice x + x) * yy - squared) - yyyy) (y * z), slope_term * yyyy).

  Definition add_finite '(Projective x1 y1 z1) '(Projective x2 y2 z2) : projective :=
    let zz1 := z1 * z1 in let zz2 := z2 * z2 in
    let u := x1 * zz2 in let s := y1 * (zz2 * z2) in
    let run := x2 * zz1 - u in let rise := y2 * z1 * zz1 - s in
    let squared := twice run * twice run in let cubed := run * squared in let v := u * squared in
    let x := rise * rise - cubed - twice v in
    Projective x (twice rise * (v - x) - twice s * cubed) (z1 * z2 * twice run).

  Definition at_zero (P : projective) : term :=
    both (both (less (X P) (constant 1)) (less (W P) (constant 1))) (less (constant 0) (Y P)).

  Definition add_any (P Q : projective) : projective :=
    let sum := add_finite P Q in
    let pick (c : projective -> term) := choose (either (at_zero P) (at_zero Q)) (choose (at_zero P) (c Q) (c P)) (c sum) in
    Projective (pick X) (pick Y) (pick W).

  Definition to_projective (P : projective) : projective :=
    Projective (X P * twice (W P)) (choose (at_zero P) (constant 1) (Y P)) (W P * W P * twice (W P)).
End Reference.

Local Open Scope F_scope.

Definition jacobian '((X, Y, Z) : triple) (a : element) : Prop :=
  match coordinates a with
  | None => Z = 0 /\ X = 0 /\ Y <> 0
  | Some (x, y) => Z <> 0 /\ X = x * Z * Z /\ Y = #2 * y * Z * Z * Z
  end.

Lemma jacobian_infinity : jacobian (0, 1, 0) zero.
Proof. repeat split. apply one_nonzero. Qed.

Lemma jacobian_minus X Y Z a : jacobian (X, Y, Z) a -> jacobian (X, 0 - Y, Z) (minus a).
Proof.
  unfold jacobian. rewrite minus_coordinates. destruct (coordinates a) as [[x y]|].
  - intros (? & ? & ->). repeat split; [assumption..|ring].
  - intros (? & ? & Nonzero). repeat split; [assumption..|]. contradict Nonzero. transitivity (0 - (0 - Y)); [|rewrite Nonzero]; ring.
Qed.

#[local] Hint Resolve one_nonzero two_nonzero product_nonzero : core.

Section Correct.
  Context `{V : faithful}.
  Notation lies := (standing jacobian).

  Definition carries (Pt : projective * term) (a : element) : Prop :=
    exists x y z, (holds (X (fst Pt)) x /\ holds (Y (fst Pt)) y /\ holds (W (fst Pt)) z)
                  /\ holds (snd Pt) (#curve_a * z * z * z * z) /\ jacobian (x, y, z) a.

  Lemma carries_lies Pt a : carries Pt a -> lies (fst Pt) a.
  Proof. intros (x & y & z & Holds & _ & A). now exists x, y, z. Qed.

  Lemma slope_term_correct P a : lies P a -> carries (with_slope_term P) a.
  Proof.
    intros (x & y & z & Holds & A). exists x, y, z. repeat apply conj; try apply Holds; [|exact A].
    destruct Holds as (_ & _ & ?). cbn [with_slope_term snd]. rewrite <- (of_Z_mod p curve_a). by_formula.
  Qed.

  Lemma double_correct Pt k a : carries Pt (k · a) -> carries (double Pt) ((2 * k) · a).
  Proof.
    rewrite <- Z.add_diag, multiple_add. generalize (k · a). clear k a. intros a.
    destruct Pt as [[tx ty tz] t]. intros (x & y & z & (? & ? & ?) & ? & A).
    unfold carries. cbn [double fst snd X Y W] in *. do 3 eexists. split; [split; [|split]; unfold twice; by_operations|]. split; [by_formula|].
    unfold jacobian in *. destruct (coordinates a) as [[u v]|] eqn:At.
    2:{ apply at_infinity in At as ->. destruct A as (-> & -> & Nonzero). rewrite plus_zero.
        change (coordinates zero) with (@None (F * F)). cbv iota. split; [ring|]. split; [ring|].
        intros E. apply (product_nonzero (y * y) (y * y)); [auto..|]. transitivity (0 - 0); [rewrite <- E at 2|]; ring. }
    pose proof (y_nonzero _ _ (equation _ _ _ At)) as Finite. destruct A as (Z & -> & ->).
    destruct (plus_cases _ _ _ _ _ _ At At) as [_ Opposed|_ _|Apart]; [| |destruct Apart; ring].
    - destruct (product_nonzero _ _ two_nonzero Finite). transitivity (v + v); [ring|]. rewrite Opposed at 1. ring.
    - cbv [along]. split; [auto 8|]. split; field; auto.
  Qed.

  Lemma add_finite_correct P Q a b : lies P a -> lies Q b -> a <> zero -> b <> zero -> a <> b -> a ⊕ b <> zero ->
    lies (add_finite P Q) (a ⊕ b).
  Proof.
    destruct P as [tx ty tz], Q as [ux uy uz]. intros (x1 & y1 & z1 & (? & ? & ?) & A) (x2 & y2 & z2 & (? & ? & ?) & C) FiniteA FiniteB Apart Finite.
    cbn [add_finite X Y W] in *.
    do 3 eexists. split; [split; [|split]; cbn [X Y W]; unfold twice; by_operations|].
    unfold jacobian in *. destruct (coordinates a) as [[u1 v1]|] eqn:At; [|now apply at_infinity in At].
    destruct (coordinates b) as [[u2 v2]|] eqn:Bt; [|now apply at_infinity in Bt].
    destruct A as (Z1 & -> & ->), C as (Z2 & -> & ->).
    generalize (at_infinity (a ⊕ b)). destruct (plus_cases _ _ _ _ _ _ At Bt) as [-> _| -> ->|Run]; intros Infinite.
    - now destruct Finite; apply Infinite.
    - destruct Apart. apply coordinates_determine. congruence.
    - cbv [along]. split; [|split; now field].
      replace (_ * _ * _) with (#2 * z1 * z1 * z1 * z2 * z2 * z2 * (u2 - u1)) by ring. auto 9.
  Qed.

  Lemma at_zero_mask P a : lies P a -> value (at_zero P) = mask (if coordinates a then false else true).
  Proof.
    intros (x & y & z & (Hx & Hy & Hz) & A). unfold at_zero, jacobian in *.
    rewrite (both_mask _ _ _ _ (both_mask _ _ _ _ (less_value _ _) (less_value _ _)) (less_value _ _)), !constant_value, Hx, Hy, Hz by easy.
    pose proof (val_range p p_large y). pose proof (val_range p p_large z). f_equal.
    destruct (coordinates a) as [[]|]; [destruct A as [Nonzero _]|destruct A as (-> & -> & Nonzero)].
    all: rewrite <- val_eqb in Nonzero; change (val 0) with 0%Z in *; lia.
  Qed.

  Lemma same_values P Q a : (forall c, c = X \/ c = Y \/ c = W -> value (c Q) = value (c P)) -> lies P a -> lies Q a.
  Proof. intros Same (x & y & z & Holds & A). exists x, y, z. unfold holds. now rewrite !Same by tauto. Qed.

  Theorem add_any_correct P Q a b : lies P a -> lies Q b -> (a = b \/ a ⊕ b = zero -> a = zero) -> lies (add_any P Q) (a ⊕ b).
  Proof.
    intros A C Apart. pose proof (add_finite_correct P Q a b A C) as Sum.
    pose proof (at_zero_mask _ _ A) as MaskP. pose proof (either_mask _ _ _ _ MaskP (at_zero_mask _ _ C)) as MaskBoth.
    apply (same_values (if coordinates a then if coordinates b then add_finite P Q else P else Q)).
    - unfold add_any. generalize (add_finite P Q). intros sum c [->|[->| ->]]; cbv zeta; cbn [X Y W];
        rewrite (choose_value _ _ _ _ MaskBoth), (choose_value _ _ _ _ MaskP); now destruct (coordinates a), (coordinates b).
    - destruct (coordinates a) eqn:At; [|apply at_infinity in At as ->; now rewrite plus_zero].
      destruct (coordinates b) eqn:Bt; [|apply at_infinity in Bt as ->; now rewrite plus_zero_r].
      assert (a <> zero) by (intros ->; discriminate At). apply Sum; [assumption|intros ->; discriminate Bt|tauto..].
  Qed.

  Lemma to_projective_correct P a : lies P a -> stands (to_projective P) a.
  Proof.
    intros A. pose proof (at_zero_mask _ _ A) as Mask. destruct A as (x & y & z & (? & ? & ?) & A).
    exists (x * (z + z)), (if coordinates a then y else #1), (z * z * (z + z)). split.
    - cbn [to_projective X Y W]. unfold twice. repeat split; [by_operations| |by_operations].
      unfold holds. rewrite (choose_value _ _ _ _ Mask). destruct (coordinates a); [assumption|now apply holds_constant].
    - apply (proj2 (unscaled _ _)). unfold jacobian, represents in *. destruct (coordinates a) as [[u v]|].
      + destruct A as (Z & -> & ->). exists (#2 * z * z * z). split; [auto 6|each_coordinate; ring].
      + exists 1. split; [auto|rewrite (proj1 A); each_coordinate; ring].
  Qed.

  Lemma affine_lies base a : affine_stands base a ->
    a <> zero /\ lies (Projective (fst base) (twice (snd base)) (reduce true (constant 1))) a.
  Proof.
    intros (x & y & [] & (c & C & E)%(proj1 (unscaled _ _))).
    assert (At : coordinates a = Some (x, y)).
    { destruct (coordinates a) as [[u v]|]; cbv [scale lift] in E; apply pair_equal_spec in E as [[-> ->]%pair_equal_spec One].
      - replace c with 1 by (rewrite One; ring). do 2 f_equal; ring.
      - destruct one_nonzero. rewrite One. ring. }
    split; [intros ->; discriminate At|]. exists x, (y + y), 1. cbn [X Y W]. unfold jacobian, twice. rewrite At.
    repeat split; [by_operations..| |auto|ring|ring]. unfold holds. rewrite reduce_value, constant_value; now vm_compute.
  Qed.
End Correct.
