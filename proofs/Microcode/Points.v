(** The point formulas, operation by operation as bluespec/microcode/points.py has them. *)
From Coq Require Import Lia List ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.PrimeField Curve.Projective Curve.Scaled.
From K1 Require Import Microcode.Operations Microcode.Residues Spec.Curve Spec.Instructions Spec.Secp256k1.
Import ListNotations.

Section Reference.
  Context {B : builder}.
  Local Open Scope term_scope.

  Record projective := Projective { X : term; Y : term; W : term }.
  Definition affine : Type := term * term.
  Record products := Products { xx : term; xy : term; yz : term; xz : term; yy_less_zz : term; yy_and_zz : term }.

  Definition twice (a : term) : term := a + a.
  Definition crossed (a1 b1 a2 b2 squares : term) : term := (a1 + b1) * (a2 + b2) - squares.

  Definition of_affines '((x1, y1) : affine) '((x2, y2) : affine) : products :=
    let xx := x1 * x2 in let yy := y1 * y2 in
    Products xx (crossed x1 y1 x2 y2 (xx + yy)) (y1 + y2) (x1 + x2) (yy - constant 1) (yy + constant 1).

  Definition of_mixed '(Projective x1 y1 z1) '((x2, y2) : affine) : products :=
    let xx := x1 * x2 in let yy := y1 * y2 in
    Products xx (crossed x1 y1 x2 y2 (xx + yy)) (y2 * z1 + y1) (x2 * z1 + x1) (yy - z1) (yy + z1).

  Definition of_points '(Projective x1 y1 z1) '(Projective x2 y2 z2) : products :=
    let xx := x1 * x2 in let yy := y1 * y2 in let zz := z1 * z2 in
    Products xx (crossed x1 y1 x2 y2 (xx + yy)) (crossed y1 z1 y2 z2 (yy + zz)) (crossed x1 z1 x2 z2 (xx + zz)) (yy - zz) (yy + zz).

  Definition summed_soon '(Products xx xy yz xz less more) : projective :=
    let xx_4 := twice (twice xx) in
    Projective (xy * less - yz * xz) (more * less + xx_4 * xz) (yz * more + xx_4 * xy).

  Definition summed '(Products xx xy yz xz less more) : projective :=
    let xx_4 := twice (twice xx) in
    let left := xy - more in let right := less - xx_4 in
    let first := xy * less in let shared := left * right - first in
    Projective (first - yz * xz) (xx_4 * (xz - left) - shared) (more * (yz - right) - shared).

  Definition doubled '(Projective x y z) : projective :=
    let yy := y * y in let zz := z * z in let zz_3 := twice zz + zz in let more := yy + zz_3 in
    Projective (twice x * y * (yy - zz_3)) (more * more - zz_3 * twice (twice zz)) (twice yy * (y * twice (twice z))).

  Definition with_sign (digit y : term) : term := applied AddSigned [constant 0; y; digit].

  Definition normalised '(Projective x y z) : affine :=
    let z_inverse := inverted false z in (x * constant x_stretch * z_inverse, y * constant y_stretch * z_inverse).
End Reference.

Definition signed_by (digit k : Z) : Z := if is_negative digit then (- k)%Z else k.

Section Correct.
  Context `{V : faithful}.
  Local Open Scope F_scope.

  Definition holds (t : term) (x : F) : Prop := value t = val x.

  Lemma holds_residue t x : holds t x -> value t = (val x mod modulus false)%Z.
  Proof. intros ->. apply GZnZ.inZnZ. Qed.

  Lemma holds_sum a b x y : holds a x -> holds b y -> holds (a + b) (x + y).
  Proof. intros A%holds_residue C%holds_residue. exact (add_value _ _ _ _ _ A C). Qed.

  Lemma holds_difference a b x y : holds a x -> holds b y -> holds (a - b) (x - y).
  Proof. intros A%holds_residue C%holds_residue. exact (sub_value _ _ _ _ _ A C). Qed.

  Lemma holds_product a b x y : holds a x -> holds b y -> holds (a * b) (x * y).
  Proof. unfold holds. rewrite mul_value. now intros -> ->. Qed.

  Lemma holds_constant x : ((0 <=? x) && (x <? p))%Z%bool = true -> holds (constant x) #x.
  Proof. intros Reduced. apply (constant_residue false). cbn [modulus]. lia. Qed.

  Lemma holds_equal t x y : holds t x -> x = y -> holds t y.
  Proof. now intros ? <-. Qed.

  Ltac by_operations :=
    repeat lazymatch goal with
    | |- holds (_ + _) _ => apply holds_sum
    | |- holds (_ - _) _ => apply holds_difference
    | |- holds (_ * _) _ => apply holds_product
    | |- holds (constant _) _ => apply holds_constant; vm_compute; reflexivity
    | |- _ => eassumption
    end.

  Ltac by_formula := eapply holds_equal; [unfold crossed, twice; by_operations|ring].

  Definition stands (P : projective) (a : element) : Prop :=
    exists x y z, (holds (X P) x /\ holds (Y P) y /\ holds (W P) z) /\ scaled (x, y, z) a.

  Definition affine_stands (P : affine) (a : element) : Prop :=
    exists x y, (holds (fst P) x /\ holds (snd P) y) /\ scaled (x, y, 1) a.

  (** The products of two points whose sum is [a]. *)
  Inductive towards (P : products) (a : element) : Prop :=
    Towards x1 y1 z1 x2 y2 z2 : scaled (scaled_sum (x1, y1, z1) (x2, y2, z2)) a ->
      holds (xx P) (x1 * x2) -> holds (xy P) (x1 * y2 + x2 * y1) -> holds (yz P) (y1 * z2 + y2 * z1) ->
      holds (xz P) (x1 * z2 + x2 * z1) -> holds (yy_less_zz P) (y1 * y2 - z1 * z2) ->
      holds (yy_and_zz P) (y1 * y2 + z1 * z2) -> towards P a.

  Ltac by_products A C :=
    eapply Towards; [exact (scaled_sum_correct _ _ _ _ A C)|..];
    cbn [of_affines of_mixed of_points xx xy yz xz yy_less_zz yy_and_zz X Y W fst snd] in *; by_formula.

  Lemma affines_correct P Q a b : affine_stands P a -> affine_stands Q b -> towards (of_affines P Q) (a ⊕ b).
  Proof. destruct P, Q. intros (? & ? & [] & A) (? & ? & [] & C). by_products A C. Qed.

  Lemma mixed_correct P Q a b : stands P a -> affine_stands Q b -> towards (of_mixed P Q) (a ⊕ b).
  Proof. destruct P, Q. intros (? & ? & ? & (? & ? & ?) & A) (? & ? & [] & C). by_products A C. Qed.

  Lemma points_correct P Q a b : stands P a -> stands Q b -> towards (of_points P Q) (a ⊕ b).
  Proof. destruct P, Q. intros (? & ? & ? & (? & ? & ?) & A) (? & ? & ? & (? & ? & ?) & C). by_products A C. Qed.

  Ltac by_coordinates A :=
    do 3 eexists; split; [|exact A];
    cbn [summed summed_soon doubled xx xy yz xz yy_less_zz yy_and_zz X Y W] in *; split; [|split]; by_formula.

  Lemma summed_soon_correct P a : towards P a -> stands (summed_soon P) a.
  Proof. destruct P. intros [? ? ? ? ? ? A]. by_coordinates A. Qed.

  Lemma summed_correct P a : towards P a -> stands (summed P) a.
  Proof. destruct P. intros [? ? ? ? ? ? A]. by_coordinates A. Qed.

  Lemma doubled_correct P k a : stands P (k · a) -> stands (doubled P) ((2 * k) · a).
  Proof.
    rewrite <- Z.add_diag, multiple_add. destruct P. intros (? & ? & ? & (? & ? & ?) & A%scaled_double_correct). by_coordinates A.
  Qed.

  Lemma with_sign_correct digit t x y z k a : holds t y -> scaled (x, y, z) (k · a) ->
    exists y', holds (with_sign digit t) y' /\ scaled (x, y', z) (signed_by (value digit) k · a).
  Proof.
    intros T A. unfold signed_by.
    assert (E : value (with_sign digit t) = value (if is_negative (value digit) then constant 0 - t else constant 0 + t)%term).
    { unfold with_sign, add_mod, sub_mod. destruct (is_negative _) eqn:Sign; do 2 by_meaning; now rewrite Sign. }
    unfold holds. rewrite E. destruct (is_negative _); eexists.
    - split; [|rewrite multiple_opp; exact (scaled_minus _ _ _ _ A)]. by_formula.
    - split; [|exact A]. by_formula.
  Qed.

  Lemma normalised_correct P a x y : stands P a -> to_point a = Affine x y ->
    value (fst (normalised P)) = x /\ value (snd (normalised P)) = y.
  Proof.
    destruct P as [tx ty tz]. intros (px & py & pz & (? & ? & Hz) & A%scaled_point) E. rewrite E in A.
    destruct A as (Finite & -> & ->). cbn [X Y W normalised fst snd] in *.
    destruct (inverted_value false tz _ (holds_residue _ _ Hz)) as (i & I & Inverse). cbn [modulus] in *.
    assert (holds (inverted false tz) (1 / pz)).
    { rewrite <- (of_Z_val p pz) in Finite |- *. rewrite <- inverse_in_F, <- Inverse, of_Z_mod; [exact I| |exact Finite].
      contradict Finite. now apply of_Z_eq. }
    split; (eapply holds_equal; [by_operations|now field]).
  Qed.
End Correct.
