(** The microcode's curve. Stretching its x and y by constants makes it the specification's. *)
From Coq Require Import ZArith.
From K1 Require Export Chosen.Constants.
From K1 Require Import Curve.Coordinates Curve.Evaluation Curve.Group Curve.Multiples.
From K1 Require Import Curve.PrimeField Curve.Projective Spec.Curve Spec.Numbers.
Local Open Scope F_scope.

Lemma x_undone : #x_stretch * #x_shrink = 1.
Proof. by_computation. Qed.
Lemma y_undone : #y_stretch * #y_shrink = 1.
Proof. by_computation. Qed.
Lemma stretches_nonzero : #y_stretch <> 0 /\ #x_shrink <> 0.
Proof. repeat split; by_computation. Qed.

Definition stretched '((X, Y, Z) : triple) : triple := (#x_stretch * X, #y_stretch * Y, Z).
Definition scaled (P : triple) (a : element) : Prop := represents (stretched P) a.

Lemma represents_rescaled c P a : c <> 0 -> represents (scale c P) a -> represents P a.
Proof.
  intros C (d & D & E). exists (d / c). split; [intros Zero; apply D; transitivity (d / c * c); [now field|rewrite Zero; ring]|].
  apply (f_equal (scale (1 / c))) in E. destruct P as [[]], (lift _) as [[]].
  etransitivity; [|etransitivity; [exact E|]]; each_coordinate; now field.
Qed.

Lemma represents_minus X Y Z a : represents (X, Y, Z) a -> represents (X, - Y, Z) (minus a).
Proof.
  intros (c & C & E). unfold represents. rewrite minus_coordinates.
  destruct (coordinates a) as [[x y]|]; cbv [scale lift] in E; apply pair_equal_spec in E as [[-> ->]%pair_equal_spec ->].
  - exists c. split; [assumption|each_coordinate; ring].
  - exists (- c). split; [contradict C; transitivity (- - c); [|rewrite C]; ring|each_coordinate; ring].
Qed.

Lemma scaled_minus X Y Z a : scaled (X, Y, Z) a -> scaled (X, 0 - Y, Z) (minus a).
Proof. intros A%represents_minus. apply (eq_ind _ (fun P => represents P _) A). cbv [stretched]. each_coordinate; ring. Qed.

Lemma scaled_infinity : scaled (0, 1, 0) zero.
Proof. exists #y_stretch. split; [apply stretches_nonzero|]. change (coordinates zero) with (@None (F * F)). cbv [stretched]. each_coordinate; ring. Qed.

Lemma scaled_affine x y a : to_point a = Affine x y -> scaled (#x * #x_shrink, #y * #y_shrink, 1) a.
Proof.
  intros A. pose proof (from_point_correct a) as Stands. rewrite A in Stands.
  apply (eq_ind _ (fun P => represents P _) Stands). cbv [stretched]. each_coordinate; ring [x_undone y_undone].
Qed.

Lemma scaled_point X Y Z a : scaled (X, Y, Z) a ->
  match to_point a with
  | Infinity => Z = 0
  | Affine x y => Z <> 0 /\ x = val (X * #x_stretch / Z) /\ y = val (Y * #y_stretch / Z)
  end.
Proof.
  intros (c & C & E). unfold to_point. destruct (coordinates a) as [[x y]|]; cbv [stretched scale lift] in E;
    apply pair_equal_spec in E as [[EX EY]%pair_equal_spec ->]; [|ring].
  split; [auto using product_nonzero, one_nonzero|]. split; f_equal.
  - transitivity (c * x / c); [|rewrite <- EX]; now field.
  - transitivity (c * y / c); [|rewrite <- EY]; now field.
Qed.

Lemma scaled_coordinates x y a : scaled (x, y, 1) a -> coordinates a = Some (#x_stretch * x, #y_stretch * y).
Proof.
  intros (c & C & E). destruct (coordinates a) as [[x' y']|]; cbv [stretched scale lift] in E;
    apply pair_equal_spec in E as [[-> ->]%pair_equal_spec One]; [|destruct one_nonzero; rewrite One; ring].
  replace c with (1 : F) by (rewrite One; ring). do 2 f_equal; ring.
Qed.

(** On the microcode's curve, a chord's third point has the x that is u / v of its slope squared, less the other two. *)
Definition balances (u v : F) : Prop :=
  v <> 0 /\ u * (#x_stretch * #x_stretch * #x_stretch) = v * (#y_stretch * #y_stretch).

Lemma scaled_chord u v x1 y1 x2 y2 a b : balances u v -> scaled (x1, y1, 1) a -> scaled (x2, y2, 1) b -> a <> b -> a ⊕ b <> zero ->
  let rise := y2 - y1 in let run := x2 - x1 in
  let z := v * run * run * run in let x := u * rise * rise - v * run * run * (x1 + x2) in
  scaled (run * x, rise * (v * run * run * x1 - x) - z * y1, z) (a ⊕ b).
Proof.
  intros [Nonzero Balance] A%scaled_coordinates C%scaled_coordinates Unequal Finite. cbv zeta. unfold scaled, represents.
  pose proof (at_infinity (a ⊕ b)) as Infinite. destruct (plus_cases _ _ _ _ _ _ A C) as [_ _|Ex Ey|Apart]; [now destruct Finite; apply Infinite| |].
  { destruct Unequal. apply coordinates_determine. now rewrite A, C, Ex, Ey. }
  assert (Stretch : #x_stretch <> 0) by (intros Zero; apply Apart; rewrite Zero; ring).
  assert (Run : x2 - x1 <> 0) by (intros Zero; apply Apart; transitivity (#x_stretch * (x2 - x1)); [|rewrite Zero]; ring).
  exists (v * (x2 - x1) * (x2 - x1) * (x2 - x1)). split; [auto using product_nonzero|].
  replace u with (v * (#y_stretch * #y_stretch) / (#x_stretch * #x_stretch * #x_stretch)) by (rewrite <- Balance; now field).
  cbv [stretched]. each_coordinate; field; auto.
Qed.
