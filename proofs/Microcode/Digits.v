(** Signed windows of five bits, and the multiple of a point that each picks from a table. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Projective.
From K1 Require Import Microcode.Operations Microcode.Points Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

(** 16 in each of the 26 windows. *)
Definition window_offset : Z := 16 * (32 ^ 26 - 1) / 31.

Section Reference.
  Context {B : builder}.

  (** The multiples from 0 to 16. *)
  Definition rows (multiple : positive -> projective) : list projective :=
    Projective (constant 0) (constant 1) (constant 0) :: map (fun i => multiple (Pos.of_succ_nat i)) (seq 0 16).

  Definition gathered (table : list projective) (half cursor : term) : projective :=
    let digit := applied Window [half; cursor] in
    let column coordinate := applied Gather (digit :: map coordinate table) in
    Projective (column X) (with_sign digit (column Y)) (column W).
End Reference.

(** What the windows of a half stand for, from window [i] up. *)
Definition from_window (half : Z) (i : nat) : Z := half / 32 ^ Z.of_nat i - window_offset / 32 ^ Z.of_nat i.
Definition window_at (half : Z) (i : nat) : Z := from_window half i - 32 * from_window half (S i).

Lemma window_digit_value half i : (i < 26)%nat ->
  let digit := window_digit half (Z.of_nat i) in 0 <= index digit <= 16 /\ signed_by digit (index digit) = window_at (half mod 2 ^ 130) i
  /\ -16 <= window_at (half mod 2 ^ 130) i < 16.
Proof.
  intros I. assert (Offset : window_offset / 32 ^ Z.of_nat i mod 32 = 16).
  { do 26 (destruct i as [|i]; [reflexivity|]). lia. }
  unfold window_digit, window_at, from_window, signed_by.
  rewrite !low_bits, (Z.mod_small (Z.of_nat i)), bits_spec, Z.pow_mul_r, Nat2Z.inj_succ, Z.pow_succ_r,
    (Z.mul_comm 32 (32 ^ _)), <- !Z.div_div by lia.
  change (2 ^ 5) with 32. revert Offset. generalize (window_offset / 32 ^ Z.of_nat i) (half mod 2 ^ 130 / 32 ^ Z.of_nat i). intros offset rest Offset.
  cbv zeta. destruct (Z.ltb_spec (rest mod 32) 16); rewrite index_of, sign_of; Z.div_mod_to_equations; lia.
Qed.

Section Correct.
  Context `{V : faithful} (meant : triple -> element -> Prop).
  Context (meant_infinity : meant (0, 1, 0)%F zero).
  Context (meant_minus : forall x y z a, meant (x, y, z) a -> meant (x, 0 - y, z)%F (minus a)).

  Definition tabulates (table : list projective) (a : element) : Prop :=
    forall i, (i <= 16)%nat -> exists P, nth_error table i = Some P /\ standing meant P (Z.of_nat i · a).

  Lemma rows_correct multiple a : (forall k, Z.pos k <= 16 -> standing meant (multiple k) (Z.pos k · a)) ->
    tabulates (rows multiple) a.
  Proof.
    intros Multiple [|i] I; eexists; split.
    - reflexivity.
    - exists 0%F, 1%F, 0%F. split; [|exact meant_infinity]. repeat split; apply constant_value; easy.
    - unfold rows. cbn [nth_error]. apply map_nth_error. rewrite (nth_error_nth' _ O), seq_nth by (rewrite ?length_seq; lia). reflexivity.
    - apply Multiple. lia.
  Qed.

  Lemma gathered_correct table a half cursor i : tabulates table a -> value cursor = Z.of_nat i -> (i < 26)%nat ->
    standing meant (gathered table half cursor) (window_at (value half mod 2 ^ 130) i · a).
  Proof.
    intros Table Cursor I. destruct (window_digit_value (value half) _ I) as (Range & <- & _). unfold gathered. set (digit := applied Window _).
    replace (window_digit _ _) with (value digit) in *
      by (subst digit; by_meaning; rewrite Cursor; apply cut_keeps, window_digit_fits).
    destruct (Table (Z.to_nat (index (value digit)))) as (P & Row & x & y & z & (Hx & Hy & Hz) & A); [lia|]. rewrite Z2Nat.id in A by lia.
    assert (Column : forall coordinate, value (applied Gather (digit :: map coordinate table)) = value (coordinate P)).
    { intros coordinate. rewrite applied_value, map_cons. unfold meaning. cbn [nth tl]. rewrite Z.min_l by lia.
      rewrite (nth_error_nth _ _ _ (map_nth_error value _ _ (map_nth_error coordinate _ _ Row))). apply cut_keeps, value_fits. }
    destruct (with_sign_correct meant digit _ _ _ _ _ _ (meant_minus _ _ _) (eq_trans (Column Y) Hy) A) as (y' & ? & ?).
    exists x, y', z. repeat split; [exact (eq_trans (Column X) Hx)|assumption|exact (eq_trans (Column W) Hz)|assumption].
  Qed.
End Correct.
