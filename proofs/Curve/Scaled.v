(** The microcode's curve, 3 y^2 = 4 x^3 + 1. Stretching x and y by constants makes it secp256k1. *)
From Coq Require Import ZArith.
From K1 Require Import Curve.Coordinates Curve.Endomorphism Curve.Evaluation Curve.Group Curve.Multiples.
From K1 Require Import Curve.PrimeField Curve.Projective Spec.Curve Spec.Secp256k1.

(** A cube root of 28 and a square root of 21, and their inverses. *)
Definition x_stretch : Z := 0x96C5CBED_571B5980_00C50C6A_46A02197_0FB431B4_DF53ABD3_CFF6F3C8_287CCCDD.
Definition y_stretch : Z := 0xACB3CAB5_438D21EF_E0645B33_2F4E013A_5D24FBEC_BE7E0CBB_FDBB4A93_54D3C47A.
Definition x_shrink : Z := 0x6EA5961C_9658C5CD_84659BCE_30E2BE8F_396027E4_ECBF86D5_072FD5CF_94BC94D3.
Definition y_shrink : Z := 0x9A82775D_F706B879_2310F827_0240AAB9_A2E96154_6A9849BF_CF214CB1_1C6B9976.

Local Open Scope F_scope.

Lemma x_cubed : #x_stretch * #x_stretch * #x_stretch = #28.
Proof. by_computation. Qed.
Lemma y_squared : #y_stretch * #y_stretch = #21.
Proof. by_computation. Qed.
Lemma x_undone : #x_stretch * #x_shrink = 1.
Proof. by_computation. Qed.
Lemma y_undone : #y_stretch * #y_shrink = 1.
Proof. by_computation. Qed.
Lemma stretches_nonzero : #y_stretch <> 0 /\ #x_shrink <> 0 /\ #21 <> 0.
Proof. repeat split; by_computation. Qed.

Definition stretched '((X, Y, Z) : triple) : triple := (#x_stretch * X, #y_stretch * Y, Z).
Definition scaled (P : triple) (a : element) : Prop := represents (stretched P) a.

Lemma represents_rescaled c P a : c <> 0 -> represents (scale c P) a -> represents P a.
Proof.
  intros C (d & D & E). exists (d / c). split; [intros Zero; apply D; transitivity (d / c * c); [now field|rewrite Zero; ring]|].
  apply (f_equal (scale (1 / c))) in E. destruct P as [[]], (lift _) as [[]].
  etransitivity; [|etransitivity; [exact E|]]; each_coordinate; now field.
Qed.

Definition scaled_sum '((X1, Y1, Z1) : triple) '((X2, Y2, Z2) : triple) : triple :=
  let xx := #4 * (X1 * X2) in
  let xy := X1 * Y2 + X2 * Y1 in
  let yz := Y1 * Z2 + Y2 * Z1 in
  let xz := X1 * Z2 + X2 * Z1 in
  let less := Y1 * Y2 - Z1 * Z2 in
  let more := Y1 * Y2 + Z1 * Z2 in
  (xy * less - yz * xz, more * less + xx * xz, yz * more + xx * xy).

Theorem scaled_sum_correct P Q a b : scaled P a -> scaled Q b -> scaled (scaled_sum P Q) (a ⊕ b).
Proof.
  intros A B. apply (represents_rescaled (#21 * #y_stretch)); [apply product_nonzero; apply stretches_nonzero|].
  replace (scale _ _) with (complete_sum (stretched P) (stretched Q)); [now apply complete_sum_correct|].
  destruct P as [[]], Q as [[]]. cbv [stretched scaled_sum]. each_coordinate; ring [x_cubed y_squared].
Qed.

Lemma scaled_equation X Y Z a : scaled (X, Y, Z) a -> #4 * X * X * X = #3 * Y * Y * Z - Z * Z * Z.
Proof.
  intros (c & _ & E). assert (Seven : #7 <> 0) by by_computation.
  assert (Curve : (#x_stretch * X) * (#x_stretch * X) * (#x_stretch * X) = (#y_stretch * Y) * (#y_stretch * Y) * Z - #7 * Z * Z * Z).
  { destruct (coordinates a) as [[x y]|] eqn:A; cbv [stretched scale lift] in E;
      apply pair_equal_spec in E as [[-> ->]%pair_equal_spec ->]; [ring [(equation _ _ _ A)]|ring]. }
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

Lemma represents_minus X Y Z a : represents (X, Y, Z) a -> represents (X, - Y, Z) (minus a).
Proof.
  intros (c & C & E). unfold represents. rewrite minus_coordinates.
  destruct (coordinates a) as [[x y]|]; cbv [scale lift] in E; apply pair_equal_spec in E as [[-> ->]%pair_equal_spec ->].
  - exists c. split; [assumption|each_coordinate; ring].
  - exists (- c). split; [contradict C; transitivity (- - c); [|rewrite C]; ring|each_coordinate; ring].
Qed.

Lemma scaled_minus X Y Z a : scaled (X, Y, Z) a -> scaled (X, 0 - Y, Z) (minus a).
Proof. intros A%represents_minus. apply (eq_ind _ (fun P => represents P _) A). cbv [stretched]. each_coordinate; ring. Qed.

Lemma scaled_lambda X Y Z a : scaled (X, Y, Z) a -> scaled (X * #beta, Y, Z) (lambda · a).
Proof. intros A%beta_represents. apply (eq_ind _ (fun P => represents P _) A). cbv [stretched]. each_coordinate; ring. Qed.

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
