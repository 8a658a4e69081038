(** The point with a given x and an even y, by a square root. *)
From Coq Require Import Bool Lia ZArith ZifyBool.
From K1 Require Import Chosen.Schnorr Curve.Coordinates Curve.Group Curve.PrimeField Curve.Scaled.
From K1 Require Import Microcode.Keys Microcode.Operations Microcode.Points.
From K1 Require Import Spec.Chosen.Bip340 Spec.Commands Spec.Curve Spec.Numbers.
Local Open Scope Z_scope.

Section Reference.
  Context {B : builder}.
  Local Open Scope term_scope.

  Definition squared (times : nat) : term -> term := Nat.iter times (fun t => t * t).

  (** base^(2^count - 1). *)
  Fixpoint to_ones (base : term) (count : positive) : term :=
    match count with
    | xH => base
    | xO h => let half := to_ones base h in squared (Pos.to_nat h) half * half
    | xI h => let half := to_ones base h in let even := squared (Pos.to_nat h) half * half in even * even * base
    end.

  (** In binary, (p + 1) / 4 is 223 ones, a zero, 22 ones, four zeros, two ones and two zeros. *)
  Definition square_root (c : term) : term :=
    squared 2 (squared 6 (squared 23 (to_ones c 223) * to_ones c 22) * to_ones c 2).

  Definition is_even (y : term) : term := less (both y (constant 1)) (constant 1).

  Definition lifts (x : term) : term :=
    let root := square_root (right_side B x) in both (less x (constant p)) (equal (root * root) (right_side B x)).

  Definition lifted (x : term) : affine :=
    let root := square_root (right_side B x) in
    (x * constant x_shrink, choose (is_even root) root (constant 0 - root) * constant y_shrink).
End Reference.

Section Correct.
  Context (inputs : operands) {B m} {V : faithful B m inputs}.

  Lemma is_even_mask y : value (is_even y) = mask (Z.even (value y)).
  Proof.
    unfold is_even. rewrite less_value, both_value, constant_value, (Z.land_ones _ 1) by easy.
    change (2 ^ 1) with 2. rewrite Zmod_even. now destruct (Z.even _).
  Qed.

  Definition is_power (c : Z) (t : term) (k : Z) : Prop := 0 <= k /\ value t = c ^ k mod p.

  Lemma power_product c a b j k : is_power c a j -> is_power c b k -> is_power c (a * b)%term (j + k).
  Proof. intros [? A] [? C]. split; [lia|]. now rewrite mul_value, A, C, <- Zmult_mod, Z.pow_add_r. Qed.

  Lemma power_equal c t j k : is_power c t j -> j = k -> is_power c t k.
  Proof. now intros ? <-. Qed.

  Lemma squared_power c t k times : is_power c t k -> is_power c (squared times t) (2 ^ Z.of_nat times * k).
  Proof.
    intros T. induction times as [|times IH]; [now rewrite Z.mul_1_l|].
    apply (power_equal _ _ _ _ (power_product _ _ _ _ _ IH IH)). rewrite Nat2Z.inj_succ, Z.pow_succ_r; lia.
  Qed.

  Lemma ones_power c t count : is_power c t 1 -> is_power c (to_ones t count) (2 ^ Z.pos count - 1).
  Proof.
    intros T. induction count as [h IH|h IH|]; [| |exact T].
    all: pose proof (power_product _ _ _ _ _ (squared_power _ _ _ (Pos.to_nat h) IH) IH) as Even; rewrite positive_nat_Z in Even.
    - apply (power_equal _ _ _ _ (power_product _ _ _ _ _ (power_product _ _ _ _ _ Even Even) T)).
      rewrite (Pos2Z.inj_xI h), Z.pow_add_r, Z.pow_twice_r by lia. ring.
    - apply (power_equal _ _ _ _ Even). rewrite (Pos2Z.inj_xO h), Z.pow_twice_r. ring.
  Qed.

  Lemma root_power c t : is_power c t 1 -> is_power c (square_root t) ((p + 1) / 4).
  Proof.
    intros T. unfold square_root. eapply power_equal.
    - apply squared_power, power_product; [apply squared_power, power_product; [apply squared_power|]|]; apply ones_power, T.
    - now vm_compute.
  Qed.

  Theorem lifted_correct x :
    value (lifts x) = mask (if lift_x (value x) then true else false)
    /\ forall P, lift_x (value x) = Some P -> exists a, to_point a = P /\ affine_stands (lifted x) a.
  Proof.
    pose proof (right_side_value inputs x) as Square. rewrite <- seven in Square.
    destruct (root_power (value (right_side B x)) (right_side B x)) as [_ Root].
    { split; [easy|]. now rewrite Z.pow_1_r, Square, Zmod_mod. }
    unfold lifts, lifted, lift_x. revert Root. generalize (square_root (right_side B x)) ((p + 1) / 4).
    intros root e Root. cbv zeta. rewrite <- Square, <- Root. split.
    { rewrite (both_mask _ _ _ _ (less_value _ _) (equal_mask _ _)), mul_value, constant_value by easy. now destruct (_ && _). }
    assert (Range : 0 <= value root < p) by (rewrite Root; now apply Z.mod_pos_bound). clear Root.
    destruct (_ && _) eqn:Valid; [|discriminate]. rewrite Square in Valid. clear Square.
    assert (Y : value (choose (is_even root) root (constant 0 - root)%term) = if Z.even (value root) then value root else p - value root).
    { rewrite (choose_value _ _ _ _ (is_even_mask root)). destruct (Z.even _) eqn:Even; [reflexivity|].
      rewrite (sub_value false _ root 0 (value root)); [|now apply constant_residue|now rewrite Z.mod_small].
      assert (value root <> 0) by (intros Zero; rewrite Zero in Even; discriminate Even). symmetry. apply Z.mod_unique_pos with (-1); cbn [modulus]; lia. }
    rewrite <- Y. intros ? E%(f_equal (fun o => match o with Some P => P | None => Infinity end)). rewrite <- E. clear E.
    edestruct (proj1 (on_curve_iff (Affine (value x) (value (choose (is_even root) root (constant 0 - root)%term))))) as [a A].
    { cbv [on_curve]. rewrite <- seven, Y. pose proof (value_fits x). destruct (Z.even _) eqn:Even; [lia|].
      assert (value root <> 0) by (intros Zero; rewrite Zero in Even; discriminate Even). rewrite opposite_square. lia. }
    exists a. split; [exact A|]. do 2 eexists. split; [|exact (scaled_affine _ _ _ A)]. unfold holds. cbn [fst snd]. clear.
    now rewrite !mul_value, !constant_value, <- !of_Z_mul.
  Qed.
End Correct.
