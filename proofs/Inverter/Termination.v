(** How many division steps bring g to zero.

    Weigh |f| and |g| by powers of two, F and G, with G / F = 2^delta. A quadratic form of the two,
    divided by F G, shrinks to 0.423 of itself in each step, and is at least 106 until g is zero.
    There is a form for each sign of delta. A linear program found them, and nothing trusts it. *)
From Coq Require Import Bool Lia ZArith.
From K1 Require Import Inverter.Divsteps.
Local Open Scope Z_scope.

Definition size (sign u v : Z) : Z :=
  match sign with
  | Zneg _ => 49 * u * u + 11 * u * v + 98 * v * v
  | Z0 => 38 * u * u + 16 * u * v + 79 * v * v
  | Zpos _ => 34 * u * u + 11 * u * v + 67 * v * v
  end.

Lemma size_grows sign u v w : 0 <= u -> 0 <= v <= w -> size sign u v <= size sign u w.
Proof. intros. assert (u * v <= u * w /\ v * v <= w * w) by (split; nia). destruct sign; unfold size; lia. Qed.

Lemma size_at_least sign u v : 0 <= u -> 0 <= v -> 106 * (u * v) <= size sign u v.
Proof.
  intros. pose proof (Z.square_nonneg (5 * u - 7 * v)). pose proof (Z.square_nonneg u). pose proof (Z.square_nonneg v).
  destruct sign; unfold size; lia.
Qed.

Definition is_copositive (form : Z -> Z -> Z) : bool :=
  let a := form 1 0 in let c := form 0 1 in let b := form 1 1 - a - c in
  (0 <? a) && (0 <=? c) && ((0 <=? b) || (b * b <=? 4 * a * c)).

Lemma copositive form x y : is_copositive form = true ->
  form x y = form 1 0 * x * x + (form 1 1 - form 1 0 - form 0 1) * x * y + form 0 1 * y * y ->
  0 <= x -> 0 <= y -> 0 <= form x y.
Proof.
  unfold is_copositive. generalize (form 1 1 - form 1 0 - form 0 1). intros b. generalize (form 1 0), (form 0 1). intros a c.
  intros [[A%Z.ltb_lt C%Z.leb_le]%andb_prop [B%Z.leb_le|B%Z.leb_le]%orb_prop]%andb_prop -> X Y.
  { assert (0 <= a * x * x /\ 0 <= b * x * y /\ 0 <= c * y * y) by (repeat split; repeat apply Z.mul_nonneg_nonneg; lia). lia. }
  pose proof (Z.square_nonneg (2 * a * x + b * y)). pose proof (Z.square_nonneg y).
  assert (0 <= (4 * a * c - b * b) * (y * y)) by (apply Z.mul_nonneg_nonneg; lia).
  apply (Z.mul_le_mono_pos_l _ _ (4 * a)); lia.
Qed.

(** What is to spare in a step after which the weighed |g| is (alpha u + beta v) / 8.
    A swap doubles F G, and any other step multiplies it by four. *)
Definition spare (sign next : Z) (swapped : bool) (alpha beta u v : Z) : Z :=
  423 * (if swapped then 2 else 4) * 64 * size sign u v
  - 1000 * size next (8 * (if swapped then v else u)) (alpha * u + beta * v).

Lemma size_shrinks sign next swapped alpha beta u v w : is_copositive (spare sign next swapped alpha beta) = true ->
  0 <= u -> 0 <= v -> 0 <= 8 * w <= alpha * u + beta * v ->
  1000 * size next (if swapped then v else u) w <= 423 * (if swapped then 2 else 4) * size sign u v.
Proof.
  intros Checked U V W. apply (copositive _ u v) in Checked; [|destruct sign, next, swapped; cbv [spare size]; ring|easy..].
  apply (size_grows next (8 * (if swapped then v else u))) in W; [|destruct swapped; lia].
  assert (size next (8 * (if swapped then v else u)) (8 * w) = 64 * size next (if swapped then v else u) w)
    by (destruct next; unfold size; ring).
  unfold spare in Checked. destruct swapped; lia.
Qed.

Definition weighs (delta F G : Z) : Prop := exists i j, 0 <= i /\ 0 <= j /\ delta = j - i /\ F = 2 ^ i /\ G = 2 ^ j.

Lemma weighs_doubled delta F G : weighs delta F G -> weighs (delta + 1) F (2 * G).
Proof. intros (i & j & ? & ? & -> & -> & ->). exists i, (Z.succ j). rewrite Z.pow_succ_r; lia. Qed.

Lemma weighs_swapped delta F G : weighs delta F G -> weighs (- delta) G F.
Proof. intros (i & j & ? & ? & -> & -> & ->). exists j, i. lia. Qed.

Lemma weighs_positive delta F G : weighs delta F G -> 0 < F /\ 0 < G.
Proof. intros (i & j & ? & ? & _ & -> & ->). now split; apply Z.pow_pos_nonneg. Qed.

Lemma weighs_ratio delta F G x k : weighs delta F G -> 0 <= x -> 0 <= k <= delta + 1 -> 2 ^ k * (F * x) <= 2 * (G * x).
Proof.
  intros (i & j & ? & ? & -> & -> & ->) X K. rewrite !Z.mul_assoc, <- Z.pow_add_r, <- Z.pow_succ_r by lia.
  apply Z.mul_le_mono_nonneg_r, Z.pow_le_mono_r; lia.
Qed.

Definition weighed (F G : Z) (s : state) : Z := size (Z.sgn (delta s)) (F * Z.abs (f s)) (G * Z.abs (g s)).

Definition shrunk (F G : Z) (s t : state) : Prop := exists F' G' gain,
  weighs (delta t) F' G' /\ 0 < gain /\ F' * G' = gain * (F * G) /\ 1000 * weighed F' G' t <= 423 * gain * weighed F G s.

(** [Ratio] bounds one weight by the other, and is used for the power [k] of two. *)
Ltac by_form Ratio k swapped sign next alpha beta :=
  specialize (Ratio k); let power := eval vm_compute in (2 ^ k) in change (2 ^ k) with power in Ratio;
  replace (Z.sgn _) with next by lia; replace (Z.sgn _) with sign by lia;
  apply (size_shrinks sign next swapped alpha beta); [vm_compute; reflexivity|lia..].

Lemma step_shrinks m F G s t : weighs (delta s) F G -> stepped m s t -> shrunk F G s t.
Proof.
  intros Weighs [c k Sum _ _ Kind]. destruct (weighs_positive _ _ _ Weighs) as [HF HG].
  assert (Next : 4 * Z.abs (g t) <= Z.abs (g s) + Z.abs c * Z.abs (f s)) by (rewrite <- Z.abs_mul; lia). clear Sum.
  pose proof (fun k => weighs_ratio _ _ _ (Z.abs (g s)) k Weighs (Z.abs_nonneg _)) as Short.
  pose proof (fun k => weighs_ratio _ _ _ (Z.abs (f s)) k (weighs_swapped _ _ _ Weighs) (Z.abs_nonneg _)) as Long.
  assert (Scaled : forall W x, 0 < W -> 0 <= W * Z.abs x) by (intros; apply Z.mul_nonneg_nonneg; lia).
  pose proof (Scaled F (f s) HF). pose proof (Scaled G (g s) HG). unfold shrunk, weighed.
  destruct Kind as [(-> & -> & _ & C)|[(-> & -> & _ & C & Delta)|(-> & Half & _ & -> & Delta)]].
  - exists F, (2 * (2 * G)), 4. split; [replace (delta s + 2) with (delta s + 1 + 1) by ring; now do 2 apply weighs_doubled|].
    do 2 (split; [lia|]). apply (Z.mul_le_mono_pos_l _ _ _ HG) in Next. pose proof (Scaled G (g t) HG). pose proof (Scaled G (f s) HG).
    assert (Z.abs c = 0 \/ Z.abs c = 1 /\ delta s < 0 \/ Z.abs c = 2 /\ delta s < -1) as Factor by lia. clear C Short Scaled.
    assert (delta s <= -3 \/ delta s = -2 \/ delta s = -1 \/ delta s = 0 \/ 0 < delta s) as Cases by lia.
    destruct Factor as [C|[[C ?]|[C ?]]]; rewrite C in Next; clear C; revert Next Long H H0 H1 H2;
      generalize (Z.abs (f s)), (Z.abs (g s)), (Z.abs (g t)); intros; (destruct Cases as [?|[?|[?|[?|?]]]];
      [by_form Long 4 false (-1) (-1) 2 8|by_form Long 3 false (-1) 0 4 8|by_form Long 2 false (-1) 1 4 8
      |by_form Long 0 false 0 1 0 8|by_form Long 0 false 1 1 0 8]).
  - exists G, (2 * F), 2. split; [replace (1 - delta s) with (- delta s + 1) by ring; now apply weighs_doubled, weighs_swapped|].
    do 2 (split; [lia|]). replace (Z.abs c) with 1 in Next by lia. clear C Long.
    apply (Z.mul_le_mono_pos_l _ _ _ HF) in Next. pose proof (Scaled F (g t) HF). clear Scaled.
    revert Next Short H H0 H1. generalize (Z.abs (f s)), (Z.abs (g s)), (Z.abs (g t)). intros.
    assert (delta s = 0 \/ delta s = 1 \/ 2 <= delta s) as [?|[?|?]] by lia;
      [by_form Short 1 true 0 1 4 4|by_form Short 2 true 1 0 4 2|by_form Short 3 true 1 (-1) 4 1].
  - exists (2 * G), F, 2. split; [replace (-1 - delta s) with (- (delta s + 1)) by ring; now apply weighs_swapped, weighs_doubled|].
    do 2 (split; [lia|]). replace (2 * G * Z.abs (f t)) with (G * Z.abs (g s)) by (rewrite <- Half, Z.abs_mul; cbn [Z.abs]; ring).
    apply (Z.mul_le_mono_pos_l _ _ _ HF) in Next. pose proof (Scaled F (g t) HF). clear Scaled Half Long. cbn [Z.abs] in Next.
    revert Next Short H H0 H1. generalize (Z.abs (f s)), (Z.abs (g s)), (Z.abs (g t)). intros.
    assert (delta s = -1 \/ delta s = 0 \/ 1 <= delta s) as [?|[?|?]] by lia;
      [by_form Short 0 true (-1) 0 4 4|by_form Short 1 true 0 (-1) 4 2|by_form Short 2 true 1 (-1) 4 1].
Qed.

Lemma steps_shrink m x count : m mod 2 = 1 -> 0 <= x < m -> m < 2 ^ 256 ->
  let s := divsteps m count (first_state m x) in let steps := Z.of_nat count in
  exists F G, weighs (delta s) F G /\ weighed F G s * 1000 ^ steps <= 158 * 2 ^ 513 * 423 ^ steps * (F * G).
Proof.
  intros Odd Hx Hm. induction count as [|count (F & G & Weighs & Small)]; cbv zeta.
  { exists 2, 1. split; [now exists 1, 0|]. cbn [divsteps Nat.iter nat_rect Z.of_nat]. rewrite !Z.pow_0_r.
    cbv [weighed first_state delta held f g Z.sgn size]. rewrite !Z.abs_eq by lia. clear Odd.
    assert (m * m <= 2 ^ 512 /\ m * x <= 2 ^ 512 /\ x * x <= 2 ^ 512) by (repeat split; nia). lia. }
  rewrite divsteps_S, Nat2Z.inj_succ, !Z.pow_succ_r by lia.
  destruct (step_shrinks m F G _ _ Weighs (divstep_steps _ _ Odd (proj1 (divsteps_keep m x Odd count))))
    as (F' & G' & gain & Weighs' & Gain & Product & Shrunk).
  exists F', G'. split; [exact Weighs'|]. rewrite Product. clear - Small Shrunk Gain.
  apply (Z.mul_le_mono_nonneg_r _ _ (1000 ^ Z.of_nat count)) in Shrunk; [|now apply Z.pow_nonneg].
  apply (Z.mul_le_mono_pos_l _ _ _ Gain) in Small. revert Small Shrunk.
  generalize (1000 ^ Z.of_nat count), (423 ^ Z.of_nat count). lia.
Qed.

Theorem enough_steps m x count : m mod 2 = 1 -> 0 <= x < m -> m < 2 ^ 256 -> (414 <= count)%nat ->
  g (divsteps m count (first_state m x)) = 0.
Proof.
  intros Odd Hx Hm (rest & -> & _)%Nat.le_exists_sub. rewrite divsteps_add. apply finished.
  lazymatch goal with |- context [divsteps m ?steps _] =>
    destruct (steps_shrink m x steps Odd Hx Hm) as (F & G & [HF HG]%weighs_positive & Small);
    destruct (divsteps_keep m x Odd steps) as [[Unit _] _];
    assert (Rate : 158 * 2 ^ 513 * 423 ^ Z.of_nat steps < 106 * 1000 ^ Z.of_nat steps) by (vm_compute; reflexivity);
    assert (Positive : 0 < 1000 ^ Z.of_nat steps) by (vm_compute; reflexivity);
    revert Small Unit Rate Positive;
    generalize (divsteps m steps (first_state m x)), (158 * 2 ^ 513 * 423 ^ Z.of_nat steps), (1000 ^ Z.of_nat steps)
  end.
  clear - HF HG. intros s above below Small Unit Rate Positive. destruct (Z.eq_dec (g s) 0) as [|Nonzero]; [easy|exfalso].
  assert (F <= F * Z.abs (f s) /\ G <= G * Z.abs (g s)) as [U V] by (split; apply Z.le_mul_diag_r; lia). clear Unit Nonzero.
  unfold weighed in Small. revert U V Small. generalize (F * Z.abs (f s)), (G * Z.abs (g s)). intros u v U V Small.
  pose proof (size_at_least (Z.sgn (delta s)) u v ltac:(lia) ltac:(lia)) as Big.
  assert (0 < F * G <= u * v) as Product by (split; nia). revert Small Big Product.
  generalize (size (Z.sgn (delta s)) u v), (F * G), (u * v). clear - Rate Positive. nia.
Qed.
