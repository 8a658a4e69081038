(** The checker for the comb's table: it computes every point anew, from G / 2. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Curve.Coordinates Curve.Evaluation Curve.Group Curve.Multiples Curve.PrimeField Curve.Projective Curve.Scaled.
From K1 Require Import Microcode.Teeth Spec.Curve Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Lemma half_generator : exists h, to_point h = half_G /\ to_point (2 · h) = G.
Proof.
  assert (OnCurve : on_curve half_G = true) by vm_cast_no_check (eq_refl true).
  destruct (proj1 (on_curve_iff _) OnCurve) as [h H]. exists h. split; [exact H|].
  rewrite to_point_multiple, H, (fast_times_correct _ _ OnCurve) by discriminate. vm_cast_no_check (eq_refl G).
Qed.

Definition table_correct (table : Z -> Z) : Prop :=
  forall h place, to_point h = half_G -> 0 <= place < 1024 -> exists x y,
    bits 0 256 (table place) = val x /\ bits 0 256 (table (1024 + place)) = val y /\ scaled (x, y, 1%F) (table_scalar place · h).

(** A point, beside the multiple of G / 2 that it is. *)
Definition known : Set := Z * (Z * Z * Z).
Definition known_sum (a b : known) : known := (fst a + fst b, sum_in_Z (snd a) (snd b)).
Definition known_double (a : known) : known := known_sum a a.
Definition known_minus '((k, (x, y, z)) : known) : known := (- k, (x, - y, z)).

(** The entries of [blocks] blocks, the first of which has its lowest tooth at [base]. [steps] holds
    what setting each tooth adds, the highest tooth first; [lowest] is the sum of the teeth so far. *)
Fixpoint teeth (count : nat) (base lowest : known) (steps : list known) : known * known * list known :=
  match count with
  | O => (base, known_sum base (known_minus lowest), steps)
  | S count => let step := known_double base in teeth count (Nat.iter 3 known_double step) (known_sum lowest base) (step :: steps)
  end.

Definition spread (first : known) (steps : list known) : list known :=
  fold_right (fun step points => points ++ map (known_sum step) points) [first] steps.

Fixpoint entries (blocks : nat) (base : known) : list known :=
  match blocks with
  | O => []
  | S blocks => let '(top, first, steps) := teeth 7 base (0, (0, 1, 0)) [] in
                spread first steps ++ entries blocks (Nat.iter 4 known_double top)
  end.

Definition agrees (stretch word numerator denominator : Z) : bool :=
  (word <? p) && (shorten (shorten (stretch * word) * denominator - numerator) mod p =? 0).

Definition entry_agrees (table : Z -> Z) (place : Z) '((k, (x, y, z)) : known) : bool :=
  (k =? table_scalar place) && negb (z mod p =? 0)
  && agrees x_stretch (bits 0 256 (table place)) x z && agrees y_stretch (bits 0 256 (table (1024 + place))) y z.

Definition check_table (table : Z -> Z) : bool :=
  let expected := entries 8 (1, from_point half_G) in
  forallb (fun place => match nth_error expected place with Some entry => entry_agrees table (Z.of_nat place) entry | None => false end)
          (seq 0 1024).

Section Soundness.
  Context (h : element).

  Definition right (a : known) : Prop := stands_for (snd a) (fst a · h).

  Lemma sum_right a b : right a -> right b -> right (known_sum a b).
  Proof. unfold right, known_sum. cbn [fst snd]. rewrite multiple_add. apply sum_in_Z_correct. Qed.

  Lemma doubles_right count a : right a -> right (Nat.iter count known_double a).
  Proof. intros A. induction count; [exact A|now apply sum_right]. Qed.

  Lemma minus_right a : right a -> right (known_minus a).
  Proof. destruct a as [k [[x y] z]]. cbv [right known_minus fst snd stands_for]. rewrite multiple_opp, of_Z_opp. apply represents_minus. Qed.

  Lemma teeth_right count : forall base lowest steps, right base -> right lowest -> Forall right steps ->
    let '(top, first, steps) := teeth count base lowest steps in right top /\ right first /\ Forall right steps.
  Proof.
    induction count; intros base lowest steps Base Lowest Steps; cbn [teeth]; [auto using sum_right, minus_right|].
    pose proof (sum_right _ _ Base Base). apply IHcount; auto using doubles_right, sum_right.
  Qed.

  Lemma entries_right blocks : forall base, right base -> Forall right (entries blocks base).
  Proof.
    induction blocks; intros base Base; [constructor|]. cbn [entries].
    generalize (teeth_right 7 base (0, (0, 1, 0)) [] Base (from_point_correct zero) (Forall_nil _)).
    destruct (teeth 7 _ _ _) as [[top first] steps]. intros (Top & First & Steps).
    apply Forall_app. split; [|auto using doubles_right]. induction Steps as [|step steps Step _ IH]; [now constructor|].
    apply Forall_app. split; [exact IH|]. apply Forall_map. eapply Forall_impl; [|exact IH]. auto using sum_right.
  Qed.
End Soundness.

Lemma agrees_sound stretch word x z : agrees stretch (bits 0 256 word) x z = true ->
  bits 0 256 word = val #(bits 0 256 word) /\ #x = (#z * (#stretch * #(bits 0 256 word)))%F.
Proof.
  intros [Small%Z.ltb_lt E%Z.eqb_eq]%andb_prop. pose proof (Bits.cut_fits word). split; [symmetry; apply Z.mod_small; lia|].
  apply (of_Z_eq p _ 0) in E. rewrite shorten_keeps, of_Z_sub, of_Z_mul, shorten_keeps, of_Z_mul in E.
  apply difference_zero in E as <-. ring.
Qed.

Theorem check_table_sound table : check_table table = true -> table_correct table.
Proof.
  unfold check_table. intros Checked h place H Place.
  assert (Right : Forall (right h) (entries 8 (1, from_point half_G))).
  { apply entries_right. unfold right. cbn [fst snd]. rewrite multiple_1, <- H. apply from_point_correct. }
  revert Checked Right. generalize (entries 8 (1, from_point half_G)). intros expected Checked Right.
  cbv zeta in Checked. rewrite forallb_forall in Checked. specialize (Checked (Z.to_nat place) ltac:(apply in_seq; lia)).
  destruct (nth_error _ _) as [[k [[x y] z]]|] eqn:Entry; [|discriminate]. rewrite Z2Nat.id in Checked by lia.
  apply nth_error_In, (proj1 (Forall_forall _ _) Right) in Entry.
  apply andb_prop in Checked as [[[->%Z.eqb_eq Finite]%andb_prop [Vx Ex]%agrees_sound]%andb_prop [Vy Ey]%agrees_sound].
  do 2 eexists. split; [exact Vx|]. split; [exact Vy|]. apply (represents_rescaled #z).
  - intros Zero%(of_Z_eq p z 0). rewrite Zero in Finite. discriminate Finite.
  - cbv [right fst snd stands_for] in Entry. rewrite Ex, Ey in Entry. cbv [stretched scale]. replace (#z * 1)%F with #z by ring. exact Entry.
Qed.
