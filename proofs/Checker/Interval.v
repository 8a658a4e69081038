(** Closed intervals of integers. *)
From Coq Require Import Lia ZArith.
Local Open Scope Z_scope.

Record interval := Interval { lower : Z; upper : Z }.

Definition within (i : interval) (z : Z) : Prop := lower i <= z <= upper i.

Definition point (z : Z) : interval := Interval z z.
Definition plus (i j : interval) : interval := Interval (lower i + lower j) (upper i + upper j).

Definition hull (i j : interval) : interval :=
  Interval (Z.min (lower i) (lower j)) (Z.max (upper i) (upper j)).

Definition stretch (k : Z) (i : interval) : interval :=
  if 0 <=? k then Interval (k * lower i) (k * upper i) else Interval (k * upper i) (k * lower i).

Definition times (i j : interval) : interval := hull (stretch (lower i) j) (stretch (upper i) j).

Definition quotients (k : Z) (i : interval) : interval :=
  Interval (Z.shiftr (lower i) k) (Z.shiftr (upper i) k).

(** The remainders by 2^k of the numbers in [i] whose quotients are in [q]. *)
Definition remainders (k : Z) (i q : interval) : interval :=
  Interval (Z.max 0 (lower i - 2 ^ k * upper q)) (Z.min (2 ^ k - 1) (upper i - 2 ^ k * lower q)).

Lemma within_point z : within (point z) z.
Proof. unfold within. cbn. lia. Qed.

Lemma within_plus i j x y : within i x -> within j y -> within (plus i j) (x + y).
Proof. unfold within. cbn. lia. Qed.

Lemma within_stretch k i x : within i x -> within (stretch k i) (k * x).
Proof. unfold within, stretch. destruct (Z.leb_spec 0 k); cbn; nia. Qed.

Lemma within_times i j x y : within i x -> within j y -> within (times i j) (x * y).
Proof.
  intros Hx Hy.
  pose proof (within_stretch (lower i) _ _ Hy). pose proof (within_stretch (upper i) _ _ Hy).
  unfold within in *. cbn [times hull lower upper].
  assert (lower i * y <= x * y <= upper i * y \/ upper i * y <= x * y <= lower i * y)
    by (clear - Hx; destruct (Z.le_ge_cases 0 y); [left|right]; nia).
  lia.
Qed.

Lemma within_quotients k i x : 0 <= k -> within i x -> within (quotients k i) (x / 2 ^ k).
Proof.
  unfold within. cbn. intros Hk Hx. rewrite !Z.shiftr_div_pow2 by easy.
  split; apply Z.div_le_mono; lia.
Qed.

Lemma within_remainders k i q x :
  0 <= k -> within i x -> within q (x / 2 ^ k) -> within (remainders k i q) (x mod 2 ^ k).
Proof.
  unfold within. cbn [remainders lower upper]. intros Hk Hx Hq.
  assert (Hpow : 0 < 2 ^ k) by lia.
  pose proof (Z.mod_pos_bound x _ Hpow). pose proof (Z.div_mod x (2 ^ k) ltac:(lia)).
  assert (2 ^ k * lower q <= 2 ^ k * (x / 2 ^ k) <= 2 ^ k * upper q) by (clear - Hq Hpow; nia).
  lia.
Qed.
