(** Multiples of any point: the scalar is split in two by the endomorphism, and each half into windows. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.Scaled.
From K1 Require Import Chosen.Rotation Microcode.Comb Microcode.Digits Microcode.Operations Microcode.Sums.
From K1 Require Import Spec.Chosen.Endomorphism Spec.Curve Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

(** Two short pairs with a + b lambda = 0 modulo n. *)
Definition a1 : Z := 0x3086D221_A7D46BCD_E86C90E4_9284EB15.
Definition b1 : Z := -0xE4437ED6_010E8828_6F547FA9_0ABFE4C3.
Definition a2 : Z := 0x1_14CA50F7_A8E2F3F6_57C1108D_9D44CFD8.
Definition b2 : Z := a1.

Section Reference.
  Context {B : builder}.

  Definition split_scalar (k : term) : term * term :=
    let c1 := upper k (constant (b2 * R / n)) in
    let c2 := upper k (constant (- b1 * R / n)) in
    (k + constant ((window_offset - a1 - a2) mod p) - c1 * constant a1 - c2 * constant a2,
     c1 * constant (- b1) + constant ((window_offset - b1 - b2) mod p) - c2 * constant b2)%term.

  Fixpoint small_multiple (base : affine) (k : positive) : projective :=
    match k with
    | xH => Projective (fst base) (snd base) (reduce true (constant 1))
    | xO k => doubled (small_multiple base k)
    | xI k => summed (of_mixed (doubled (small_multiple base k)) base)
    end.

  Definition times_lambda (P : projective) : projective := Projective (X P * constant beta)%term (Y P) (W P).

  (** [count] windows below the top one. *)
  Fixpoint from_the_top (window : nat -> projective) (count : nat) : projective :=
    match count with
    | O => window 25%nat
    | S above => summed_soon (of_points (Nat.iter 5 doubled (from_the_top window above)) (window (24 - above)%nat))
    end.

  Definition windows (base : affine) (k : term) : projective :=
    let halves := split_scalar k in
    let plain := rows (small_multiple base) in
    let twisted := rows (fun k => times_lambda (small_multiple base k)) in
    let window i := summed (of_points (gathered plain (fst halves) (counted 23 i)) (gathered twisted (snd halves) (counted 23 i))) in
    from_the_top window 25.

  (** Verification folds the comb into the windows' loop. *)
  Definition verifying_column := column_by_entries.
End Reference.

Ltac with_value x := let known := eval vm_compute in x in change x with known in *.

(** Each quotient is too small by less than 2, which keeps both halves within the windows. *)
Lemma halves_fit k : 0 <= k < n ->
  let c1 := k * (b2 * R / n) / R in
  let c2 := k * (- b1 * R / n) / R in
  let first := k + (window_offset - a1 - a2) - c1 * a1 - c2 * a2 in
  let second := c1 * - b1 + (window_offset - b1 - b2) - c2 * b2 in
  0 <= first < 2 ^ 130 /\ 0 <= second < 2 ^ 130 /\ (first - window_offset + (second - window_offset) * lambda) mod n = k mod n.
Proof.
  intros K c1 c2 first second. split; [|split].
  1, 2: subst c1 c2 first second; with_value (b2 * R / n); with_value (- b1 * R / n); with_value window_offset;
    unfold b2, a1, b1, a2, n, R in *; Z.div_mod_to_equations; lia.
  rewrite <- (Z_mod_plus_full k (- (c1 + 1) * ((a1 + b1 * lambda) / n) - (c2 + 1) * ((a2 + b2 * lambda) / n))). f_equal.
  subst first second. clearbody c1 c2. with_value ((a1 + b1 * lambda) / n). with_value ((a2 + b2 * lambda) / n).
  unfold b2, a1, b1, a2, n, lambda. ring.
Qed.

Section Correct.
  Context `{V : faithful}.

  Lemma split_correct t k : value t = k mod n ->
    let first := value (fst (split_scalar t)) in
    let second := value (snd (split_scalar t)) in
    0 <= first < 2 ^ 130 /\ 0 <= second < 2 ^ 130 /\ (first - window_offset + (second - window_offset) * lambda) mod n = k mod n.
  Proof.
    intros T. assert (K : 0 <= value t < n) by (rewrite T; now apply Z.mod_pos_bound). rewrite <- (Zmod_mod k n), <- T. clear T.
    pose proof (halves_fit _ K) as Fit. pose proof (modulus_range false) as Range. assert (n < modulus false) by reflexivity.
    cbv zeta in *. lazymatch type of Fit with 0 <= ?first < _ /\ 0 <= ?second < _ /\ _ =>
      enough (value (fst (split_scalar t)) = first mod modulus false /\ value (snd (split_scalar t)) = second mod modulus false)
        as [-> ->] by (rewrite (Z.mod_small first), (Z.mod_small second); [exact Fit|lia..]) end.
    clear Fit. cbv beta iota zeta delta [split_scalar fst snd]. split.
    all: repeat lazymatch goal with
         | |- value (sub_mod _ _ _) = _ => apply sub_value
         | |- value (add_mod _ _ _) = _ => apply add_value
         | |- value (mul _ _) = _ => rewrite mul_value, upper_value, !constant_value by (now vm_compute); reflexivity
         | |- value (constant _) = _ => apply constant_value; now vm_compute
         | |- _ => symmetry; apply Z.mod_small; lia
         end.
  Qed.

  Lemma small_multiple_correct base a k : affine_stands base a -> stands (small_multiple base k) (Z.pos k · a).
  Proof.
    intros Base. induction k as [k IH|k IH|]; cbn [small_multiple].
    - rewrite Pos2Z.inj_xI, multiple_add, multiple_1. now apply summed_correct, mixed_correct; [apply doubled_correct|].
    - rewrite Pos2Z.inj_xO. now apply doubled_correct.
    - rewrite multiple_1. destruct Base as (x & y & [] & A). exists x, y, 1%F. repeat split; try assumption.
      unfold holds. cbn [W]. rewrite reduce_value, constant_value; now vm_compute.
  Qed.

  Lemma lambda_correct P a : stands P a -> stands (times_lambda P) (lambda · a).
  Proof.
    intros (x & y & z & (Hx & ? & ?) & A%scaled_lambda). do 3 eexists. split; [|exact A].
    repeat split; try assumption. apply (holds_product _ _ _ _ Hx), holds_constant. now vm_compute.
  Qed.

  Lemma from_the_top_correct window (upper : nat -> Z) (a : element) : upper 26%nat = 0 ->
    (forall i, (i < 26)%nat -> stands (window i) ((upper i - 32 * upper (S i)) · a)) ->
    forall count, (count <= 25)%nat -> stands (from_the_top window count) (upper (25 - count)%nat · a).
  Proof.
    intros Top Window. induction count as [|above IH]; intros Count; cbn [from_the_top].
    - eapply stands_multiple; [apply Window|cbn [Nat.sub]]; lia.
    - replace (25 - above)%nat with (S (24 - above)) in IH by lia. change (25 - S above)%nat with (24 - above)%nat.
      eapply stands_multiple; [rewrite multiple_add; apply summed_soon_correct, points_correct|].
      + do 5 apply doubled_correct. apply IH. lia.
      + apply Window. lia.
      + ring.
  Qed.

  Theorem windows_correct base a t k : affine_stands base a -> value t = k mod n -> stands (windows base t) (k · a).
  Proof.
    intros Base (First & Second & Sum)%split_correct. rewrite <- (multiples_congruent _ _ a Sum). clear Sum.
    unfold windows. destruct (split_scalar t) as [first second]. cbv beta iota zeta delta [fst snd] in *.
    set (upper := fun i => from_window (value first) i + from_window (value second) i * lambda).
    eapply stands_multiple; [apply (from_the_top_correct _ upper)|]; subst upper; cbv beta.
    - unfold from_window. change (32 ^ Z.of_nat 26) with (2 ^ 130). now rewrite !Z.div_small.
    - intros i I. apply (stands_multiple _ (window_at (value first) i * 1 + window_at (value second) i * lambda)); [|unfold window_at; ring].
      rewrite multiple_add, !multiple_mul, multiple_1, <- (Z.mod_small _ _ First), <- (Z.mod_small _ _ Second).
      apply summed_correct, points_correct; apply (gathered_correct scaled scaled_minus); try (apply counted_value || idtac; lia).
      all: apply (rows_correct scaled scaled_infinity); intros j _.
      + now apply small_multiple_correct.
      + rewrite <- multiple_mul, Z.mul_comm, multiple_mul. now apply lambda_correct, small_multiple_correct.
    - reflexivity.
    - unfold from_window. change (32 ^ Z.of_nat (25 - 25)) with 1. now rewrite !Z.div_1_r.
  Qed.

  Lemma verifying_column_is_known : In verifying_column [column_by_pairs; column_by_entries].
  Proof. right. now left. Qed.
End Correct.
