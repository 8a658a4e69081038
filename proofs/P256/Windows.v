(** Multiples of any point by signed windows, as bluespec/microcode/plain_windows.py has them. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Curve.Group Curve.Multiples Curve.Order Primality.Moduli.
From K1 Require Import Chosen.Jacobian Microcode.Comb Microcode.Digits Microcode.Operations Microcode.Sums Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context {B : builder}.

  Fixpoint small_multiple (base : projective) (k : positive) : projective :=
    match k with
    | xH => base
    | xO k => fst (double (with_slope_term (small_multiple base k)))
    | xI k => add_finite (fst (double (with_slope_term (small_multiple base k)))) base
    end.

  Definition above (k : term) : term := upper k (constant (2 ^ 126)).
  Definition low_half (k : term) : term := (both k (constant (2 ^ 130 - 1)) + constant window_offset)%term.
  Definition high_half (k : term) : term := (above k + constant window_offset + above (low_half k))%term.

  (** [count] windows, from [top] down. *)
  Fixpoint descend (table : list projective) (half : term) (top : nat) (first : projective) (count : nat) : projective :=
    match count with
    | O => first
    | S earlier => add_any (fst (Nat.iter 5 double (with_slope_term (descend table half top first earlier))))
                           (gathered table half (counted top (top - earlier)))
    end.

  Definition windows (base : affine) (k : term) : projective :=
    let table := rows (small_multiple (Projective (fst base) (twice (snd base)) (reduce true (constant 1)))) in
    let high := descend table (high_half k) 24 (gathered table (high_half k) (constant 25)) 25 in
    to_projective (descend table (low_half k) 25 high 26).

  Definition verifying_column := column_by_pairs.
End Reference.

Lemma multiples_differ (a : element) j k : a <> zero -> j · a = k · a -> (j - k) mod n = 0.
Proof.
  intros Finite E. apply (multiple_vanishes n n_is_prime _ _ (order_divides_n a) Finite).
  now rewrite <- Z.add_opp_r, multiple_add, E, multiple_opp, plus_minus.
Qed.

(** Were n modulo 32 from 1 to 16, one scalar's last addition would be of two equal points. *)
Lemma never_equal j digit : 0 <= 32 * j + digit < n -> -16 <= digit < 16 -> (32 * j - digit) mod n = 0 -> j = 0.
Proof. unfold n. Z.div_mod_to_equations. lia. Qed.

Section Correct.
  Context `{V : faithful}.
  Notation lies := (standing jacobian).

  Lemma small_multiple_correct base a k : a <> zero -> lies base a -> Z.pos k <= 16 -> lies (small_multiple base k) (Z.pos k · a).
  Proof.
    intros Finite Base. induction k as [k IH|k IH|]; intros Small; cbn [small_multiple]; [| |now rewrite multiple_1].
    all: assert (Double : lies (fst (double (with_slope_term (small_multiple base k)))) ((2 * Z.pos k) · a))
           by (apply carries_lies, double_correct, slope_term_correct, IH; lia).
    2: exact Double.
    assert (Large : 16 < n) by reflexivity. rewrite Pos2Z.inj_xI, multiple_add, multiple_1.
    apply add_finite_correct; [assumption|assumption| |assumption| |].
    - intros E%(multiples_differ a _ 0 Finite). rewrite Z.mod_small in E; lia.
    - rewrite <- (multiple_1 a) at 2. intros E%(multiples_differ a _ _ Finite). rewrite Z.mod_small in E; lia.
    - rewrite <- (multiple_1 a) at 2. rewrite <- multiple_add. intros E%(multiples_differ a _ 0 Finite). rewrite Z.mod_small in E; lia.
  Qed.

  (** [upto i] is the multiple that all windows from i up stand for. *)
  Lemma descend_correct table half top first a (upto : nat -> Z) : a <> zero -> tabulates jacobian table a -> (top < 26)%nat ->
    (forall i, (i <= top)%nat -> upto i = 32 * upto (S i) + window_at (value half mod 2 ^ 130) i) ->
    (0 <= upto (S top) < n -> lies first (upto (S top) · a)) ->
    forall count, (count <= S top)%nat -> 0 <= upto (S top - count)%nat < n ->
    lies (descend table half top first count) (upto (S top - count)%nat · a).
  Proof.
    intros Finite Table Top Step First. induction count as [|earlier IH]; intros Count; [exact First|].
    replace (S top - earlier)%nat with (S (top - earlier)) in IH by lia. change (S top - S earlier)%nat with (top - earlier)%nat.
    cbn [descend]. set (i := (top - earlier)%nat) in *. rewrite (Step i) by lia.
    destruct (window_digit_value (value half) i) as (_ & _ & Digit); [lia|]. intros Range.
    rewrite multiple_add. apply add_any_correct.
    - replace (32 * upto (S i)) with (2 * (2 * (2 * (2 * (2 * upto (S i)))))) by ring.
      apply carries_lies. do 5 apply double_correct. apply slope_term_correct, IH; lia.
    - apply (gathered_correct jacobian jacobian_minus); [assumption|apply counted_value|]; lia.
    - rewrite <- multiple_add. intros [->%(multiples_differ _ _ _ Finite)%(never_equal _ _ Range Digit)|E%(multiples_differ a _ 0 Finite)]; [easy|].
      rewrite Z.sub_0_r, Z.mod_small in E by exact Range. now replace (upto (S i)) with 0 by (clear - E Digit; lia).
  Qed.

  Lemma halves_value t : value t < n ->
    value (low_half t) = value t mod 2 ^ 130 + window_offset
    /\ value (high_half t) = value t / 2 ^ 130 + window_offset + value (low_half t) / 2 ^ 130.
  Proof.
    intros Small. pose proof (value_fits t) as Fit. pose proof (modulus_range false) as Range.
    assert (Offset : 0 <= window_offset < 2 ^ 130) by now vm_compute.
    assert (Above : forall x, value (above x) = value x / 2 ^ 130).
    { intros x. unfold above. rewrite upper_value, constant_value by easy. unfold R. Z.div_mod_to_equations. lia. }
    assert (Sum : forall a b, value a + value b < 2 ^ 255 -> value (a + b)%term = value a + value b).
    { intros a b ?. pose proof (value_fits a). pose proof (value_fits b).
      rewrite (add_value false a b (value a) (value b)); rewrite Z.mod_small; lia. }
    assert (Low : value (low_half t) = value t mod 2 ^ 130 + window_offset).
    { unfold low_half. rewrite Sum; rewrite both_value, !constant_value, (Z.land_ones _ 130) by (unfold R; lia); Z.div_mod_to_equations; lia. }
    split; [exact Low|]. unfold high_half, R in *.
    rewrite 2 Sum; rewrite ?Sum; rewrite !Above, !constant_value, ?Low by (unfold R; lia); Z.div_mod_to_equations; lia.
  Qed.

  Theorem windows_correct base a t k : affine_stands base a -> value t = k mod n -> stands (windows base t) (k · a).
  Proof.
    intros [Finite Base]%affine_lies T. assert (K : 0 <= value t < n) by (rewrite T; now apply Z.mod_pos_bound).
    rewrite <- (multiple_mod n k _ (order_divides_n a)), <- T. clear k T. destruct (halves_value t (proj2 K)) as [Low High].
    pose proof (rows_correct jacobian jacobian_infinity _ a (fun k => small_multiple_correct _ a k Finite Base)) as Table.
    unfold windows. revert Table Low High. generalize (rows (small_multiple (Projective (fst base) (twice (snd base)) (reduce true (constant 1))))).
    generalize (high_half t) (low_half t). intros high low table Table Low High. cbv zeta. apply to_projective_correct.
    set (h := value high mod 2 ^ 130). set (l := value low mod 2 ^ 130).
    assert (Empty : forall x, from_window (x mod 2 ^ 130) 26 = 0).
    { intros x. unfold from_window. change (32 ^ Z.of_nat 26) with (2 ^ 130). rewrite !Z.div_small; [easy..|now apply Z.mod_pos_bound]. }
    set (upto i := from_window h 0 * 32 ^ Z.of_nat (26 - i) + from_window l i).
    assert (Whole : upto O = value t).
    { subst upto h l. unfold from_window. change (32 ^ Z.of_nat (26 - 0)) with (2 ^ 130). change (32 ^ Z.of_nat 0) with 1.
      let known := eval vm_compute in window_offset in change window_offset with known in *.
      clear - K Low High. unfold n in K. Z.div_mod_to_equations. lia. }
    rewrite <- Whole in K |- *. apply (descend_correct table low 25 _ a upto Finite Table) with (count := 26%nat); try (lia || exact K).
    { intros i I. subst upto. unfold window_at. cbv beta. replace (26 - i)%nat with (S (26 - S i)) by lia.
      rewrite Nat2Z.inj_succ, Z.pow_succ_r by lia. fold l. ring. }
    replace (upto 26%nat) with (from_window h 0) by (subst upto l; cbv beta; rewrite Empty; change (32 ^ _) with 1; ring).
    apply (descend_correct table high 24 _ a (from_window h) Finite Table) with (count := 25%nat); try lia.
    { intros i _. unfold window_at. fold h. ring. }
    intros _. replace (from_window h 25) with (window_at h 25) by (unfold window_at, h; rewrite Empty; ring).
    apply (gathered_correct jacobian jacobian_minus); [assumption|now apply constant_value|lia].
  Qed.

  Lemma verifying_column_is_known : In verifying_column [column_by_pairs; column_by_entries].
  Proof. now left. Qed.
End Correct.
