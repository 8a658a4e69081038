(** The point formulas, operation by operation as bluespec/microcode/points.py has them. *)
From Coq Require Import Lia List ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.PrimeField Curve.Projective Curve.Scaled.
From K1 Require Import Microcode.Operations Microcode.Residues Spec.Curve Spec.Instructions Spec.Numbers.
Import ListNotations.

Section Reference.
  Context {B : builder}.
  Local Open Scope term_scope.

  Record projective := Projective { X : term; Y : term; W : term }.
  Definition affine : Type := term * term.

  (** Of two points: xx = X1 X2, xy = X1 Y2 + X2 Y1, and so on. *)
  Record products := Products { xx : term; yy : term; zz : term; xy : term; yz : term; xz : term }.

  (** The arguments of [crossing]. Each curve has its own way to them from the products. *)
  Inductive factors := Factors (xx xy yz xz less more : term).

  Definition twice (a : term) : term := a + a.
  Definition thrice (a : term) : term := twice a + a.
  Definition crossed (a1 b1 a2 b2 squares : term) : term := (a1 + b1) * (a2 + b2) - squares.

  (** For points whose x differ. The curve's scaling decides the multiples of the two squares. *)
  Definition by_chord (of_rise of_run : term -> term) '((x1, y1) : affine) '((x2, y2) : affine) : projective :=
    let rise := y2 - y1 in let run := x2 - x1 in let run_2 := of_run (run * run) in
    let z := run_2 * run in let first_x := run_2 * x1 in let x := of_rise (rise * rise) - twice first_x - z in
    Projective (run * x) (rise * (first_x - x) - z * y1) z.

  Definition of_mixed '(Projective x1 y1 z1) '((x2, y2) : affine) : products :=
    let xx := x1 * x2 in let yy := y1 * y2 in
    Products xx yy z1 (crossed x1 y1 x2 y2 (xx + yy)) (y2 * z1 + y1) (x2 * z1 + x1).

  Definition of_points '(Projective x1 y1 z1) '(Projective x2 y2 z2) : products :=
    let xx := x1 * x2 in let yy := y1 * y2 in let zz := z1 * z2 in
    Products xx yy zz (crossed x1 y1 x2 y2 (xx + yy)) (crossed y1 z1 y2 z2 (yy + zz)) (crossed x1 z1 x2 z2 (xx + zz)).

  Definition in_six '(Factors xx xy yz xz less more) : projective :=
    Projective (xy * less - yz * xz) (more * less + xx * xz) (yz * more + xx * xy).

  Definition in_five '(Factors xx xy yz xz less more) : projective :=
    let left := xy - more in let right := less - xx in
    let first := xy * less in let shared := left * right - first in
    Projective (first - yz * xz) (xx * (xz - left) - shared) (more * (yz - right) - shared).

  Definition with_sign (digit y : term) : term := applied AddSigned [constant 0; y; digit].

  Definition normalised '(Projective x y z) : affine :=
    let z_inverse := inverted false z in (x * constant x_stretch * z_inverse, y * constant y_stretch * z_inverse).
End Reference.

Definition signed_by (digit k : Z) : Z := if is_negative digit then (- k)%Z else k.

Section Operations.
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
End Operations.

Ltac by_operations :=
  repeat lazymatch goal with
  | |- holds (_ + _) _ => apply holds_sum
  | |- holds (_ - _) _ => apply holds_difference
  | |- holds (_ * _) _ => apply holds_product
  | |- holds (constant _) _ => apply holds_constant; vm_compute; reflexivity
  | |- _ => eassumption
  end.

Ltac by_formula := eapply holds_equal; [unfold crossed, thrice, twice; by_operations|ring].

Section Correct.
  Context `{V : faithful}.
  Local Open Scope F_scope.

  (** [meant] says which point three coordinates are. *)
  Definition standing (meant : triple -> element -> Prop) (P : projective) (a : element) : Prop :=
    exists x y z, (holds (X P) x /\ holds (Y P) y /\ holds (W P) z) /\ meant (x, y, z) a.

  Definition stands := standing scaled.

  Definition affine_stands (P : affine) (a : element) : Prop :=
    exists x y, (holds (fst P) x /\ holds (snd P) y) /\ scaled (x, y, 1) a.

  (** The products of two points whose sum is [c]. *)
  Inductive multiplied (P : products) (c : element) : Prop :=
    Multiplied x1 y1 z1 x2 y2 z2 a b : scaled (x1, y1, z1) a -> scaled (x2, y2, z2) b -> c = a ⊕ b ->
      holds (xx P) (x1 * x2) -> holds (yy P) (y1 * y2) -> holds (zz P) (z1 * z2) ->
      holds (xy P) (x1 * y2 + x2 * y1) -> holds (yz P) (y1 * z2 + y2 * z1) -> holds (xz P) (x1 * z2 + x2 * z1) ->
      multiplied P c.

  Ltac by_products A C :=
    eapply Multiplied; [exact A|exact C|reflexivity|..];
    cbn [of_mixed of_points xx yy zz xy yz xz X Y W fst snd] in *; by_formula.

  Definition multiplies (by_ : F) (operation : term -> term) : Prop := forall t x, holds t x -> holds (operation t) (by_ * x).

  Lemma chord_correct u v of_rise of_run P Q a b : multiplies u of_rise -> multiplies v of_run -> balances u v ->
    affine_stands P a -> affine_stands Q b -> a <> b -> a ⊕ b <> zero -> stands (by_chord of_rise of_run P Q) (a ⊕ b).
  Proof.
    destruct P, Q. intros Rise Run Balance (? & ? & [] & A) (? & ? & [] & C) Unequal Finite.
    do 3 eexists. split; [|exact (scaled_chord _ _ _ _ _ _ _ _ Balance A C Unequal Finite)].
    cbn [by_chord X Y W fst snd] in *. unfold twice.
    split; [|split]; (eapply holds_equal; [repeat (by_operations; (apply Rise || apply Run)); by_operations|ring]).
  Qed.

  Lemma mixed_correct P Q a b : stands P a -> affine_stands Q b -> multiplied (of_mixed P Q) (a ⊕ b).
  Proof. destruct P, Q. intros (? & ? & ? & (? & ? & ?) & A) (? & ? & [] & C). by_products A C. Qed.

  Lemma points_correct P Q a b : stands P a -> stands Q b -> multiplied (of_points P Q) (a ⊕ b).
  Proof. destruct P, Q. intros (? & ? & ? & (? & ? & ?) & A) (? & ? & ? & (? & ? & ?) & C). by_products A C. Qed.

  Inductive towards (a : element) : factors -> Prop :=
    Towards t1 t2 t3 t4 t5 t6 x1 x2 x3 x4 x5 x6 : scaled (crossing x1 x2 x3 x4 x5 x6) a ->
      holds t1 x1 -> holds t2 x2 -> holds t3 x3 -> holds t4 x4 -> holds t5 x5 -> holds t6 x6 ->
      towards a (Factors t1 t2 t3 t4 t5 t6).

  Lemma crossed_correct P a : towards a P -> stands (in_five P) a /\ stands (in_six P) a.
  Proof.
    intros [? ? ? ? ? ? ? ? ? ? ? ? A].
    split; do 3 eexists; (split; [|exact A]); cbn [in_five in_six X Y W]; (split; [|split]); by_formula.
  Qed.

  Lemma with_sign_correct (meant : triple -> element -> Prop) digit t x y z k a :
    (forall b, meant (x, y, z) b -> meant (x, 0 - y, z) (minus b)) -> holds t y -> meant (x, y, z) (k · a) ->
    exists y', holds (with_sign digit t) y' /\ meant (x, y', z) (signed_by (value digit) k · a).
  Proof.
    intros Minus T A. unfold signed_by.
    assert (E : value (with_sign digit t) = value (if is_negative (value digit) then constant 0 - t else constant 0 + t)%term).
    { unfold with_sign, add_mod, sub_mod. destruct (is_negative _) eqn:Sign; do 2 by_meaning; now rewrite Sign. }
    unfold holds. rewrite E. destruct (is_negative _); eexists.
    - split; [|rewrite multiple_opp; exact (Minus _ A)]. by_formula.
    - split; [|exact A]. by_formula.
  Qed.

  Lemma finite_mask P a : stands P a ->
    value (less (constant 0) (W P)) = mask match to_point a with Infinity => false | _ => true end.
  Proof.
    intros (x & y & z & (_ & _ & Hz) & A%scaled_point). rewrite less_value, constant_value, Hz by easy.
    destruct (to_point a); [now rewrite A|]. destruct A as [Finite _]. rewrite <- val_eqb in Finite.
    change (val 0) with 0%Z in Finite. pose proof (val_range p p_large z). f_equal. lia.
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
