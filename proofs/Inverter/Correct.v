(** The inverter's C, started and then stepped, shows the inverse. *)
From Coq Require Import Lia List ZArith Znumtheory.
From K1 Require Import Inverter.Divsteps Inverter.Lanes Inverter.Parts Inverter.Symbolic.
From K1 Require Import Inverter.Termination Field.Stepping Primality.Moduli.
From K1 Require Import Spec.Inverter Spec.Numbers Spec.StraightLine.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

Record lanes := Lanes {
  l0 : numbers; o0 : order; l1 : numbers; o1 : order; l2 : numbers; o2 : order; l3 : numbers }.

Definition cells (scalar counter : Z) (w : lanes) : list Z :=
  let numbers l := [f l; g l; d l; e l] in
  let order o := [odd o; swap o; correct o; g_carry o; e_carry o; m_carry o] in
  [scalar; counter] ++ numbers (l0 w) ++ order (o0 w) ++ numbers (l1 w) ++ order (o1 w)
  ++ numbers (l2 w) ++ order (o2 w) ++ numbers (l3 w).

Definition value (m : Z) (w : lanes) : numbers :=
  under (l0 w) (sums (-1) (o0 w) (m / 2 ^ 67)
    (under (l1 w) (sums (-1) (o1 w) (m / 2 ^ 134)
      (under (l2 w) (sums (-1) (o2 w) (m / 2 ^ 201) (extended (l3 w))))))).

(** The lanes hold the state [s], and nothing can overflow yet at this age. *)
Definition tracks (m age : Z) (w : lanes) (s : state) : Prop :=
  fits (l0 w) /\ fits (l1 w) /\ fits (l2 w) /\ fits (l3 w) /\ bits (o0 w) /\ bits (o1 w) /\ bits (o2 w)
  /\ within ((16 + age) * 2 ^ 54) (extended (l3 w)) /\ - age <= zeta s <= age /\ value m w = s.

Definition holds (scalar m age : Z) (s : state) (also : lanes -> Prop) (state : list Z) : Prop :=
  exists w, state = cells scalar (zeta s mod 2 ^ 12) w /\ tracks m age w s /\ also w.

Definition selects (scalar m : Z) : Prop := scalar = 0 /\ m = p \/ scalar = 1 /\ m = n.

Ltac each_modulus H := destruct H as [[-> ->]|[-> ->]].
Ltac fields := cbn [l0 o0 l1 o1 l2 o2 l3 zeta held f g d e odd swap correct g_carry e_carry m_carry] in *.

Lemma sums_idle m s : sums (-1) (Order 0 0 0 0 0 0) m s = s.
Proof. destruct s. unfold sums. fields. cbn [Z.eqb]. f_equal; lia. Qed.

Lemma start_correct scalar m x : selects scalar m -> 0 <= x < 2 ^ 256 ->
  holds scalar m 0 (first_state m x) (fun _ => True) (run k1_inv_start [x; scalar]).
Proof.
  intros Modulus Hx. each_modulus Modulus; enter; repeat assign; finish; cbn [Z.eqb].
  all: pose (idle := Order 0 0 0 0 0 0).
  all: eexists (Lanes (Numbers _ _ _ _) idle (Numbers _ _ _ _) idle (Numbers _ _ _ _) idle (Numbers _ _ _ _)).
  all: subst idle; cbv [cells app]; fields; split; [reflexivity|]; split; [|exact I].
  all: unfold tracks, value; fields; rewrite !sums_idle.
  all: cbv [first_state fits bits bit within extended under]; fields.
  all: rewrite (signed_66 (x / _ / _ / _) (x / 2 ^ 66 / 2 ^ 66 / 2 ^ 66)) by lia.
  all: rewrite (signed_67 0 0), (signed_66 0 0) by lia.
  all: lazymatch goal with |- context [signed 67 ?top] => rewrite (signed_67 top top) by lia end.
  all: unfold p, n; repeat apply conj; try lia; f_equal; lia.
Qed.

Lemma value_lowest_bits m w : let s := value m w in
  g (l0 w) mod 2 = g s mod 2 /\ d (l0 w) mod 2 = d s mod 2 /\ e (l0 w) mod 2 = e s mod 2
  /\ f (l0 w) / 2 mod 2 = f s / 2 mod 2.
Proof.
  unfold value. generalize (sums (-1) (o0 w) (m / 2 ^ 67)). intros up. set (above := up _).
  cbn [under f g d e]. lia.
Qed.

(** One cycle of the four lanes is one division step. *)
Lemma lanes_step m age w s r0 r1 r2 r3 : 0 <= m < 2 ^ 256 -> 0 <= age <= 2000 -> tracks m age w s ->
  lane_step (o2 w) (m / 2 ^ 201) (l3 w) (g (l3 w) / 2 ^ 65) (e (l3 w) / 2 ^ 65) r3 ->
  lane_step (o1 w) (m / 2 ^ 134 mod 2 ^ 67) (l2 w) (g_dropped r3) (e_dropped r3) r2 ->
  lane_step (o0 w) (m / 2 ^ 67 mod 2 ^ 67) (l1 w) (g_dropped r2) (e_dropped r2) r1 ->
  lane_step (first_order s) (m mod 2 ^ 67) (l0 w) (g_dropped r1) (e_dropped r1) r0 ->
  tracks m (age + 1) (Lanes (kept r0) (handed r0) (kept r1) (handed r1) (kept r2) (handed r2) (kept r3))
         (divstep m s).
Proof.
  intros Hm Hage (_ & _ & _ & Fits & _ & _ & Bits & Within & Zeta & Value) S3 S2 S1 S0.
  apply (top_grows (o2 w) (m / 2 ^ 201)) in Within; [|assumption|clear - Hm; lia].
  pose proof (top_lane (o2 w) (m / 2 ^ 201) _ _ Fits
                ltac:(revert Within; clear - Hage; unfold within; lia) S3) as H3.
  pose proof (lower_lane _ _ (m / 2 ^ 201) _ _ _ _ _ H3 S2) as H2.
  replace (_ + 2 ^ 67 * (m / 2 ^ 201)) with (m / 2 ^ 134) in H2 by (clear; lia).
  pose proof (lower_lane _ _ (m / 2 ^ 134) _ _ _ _ _ H2 S1) as H1.
  replace (_ + 2 ^ 67 * (m / 2 ^ 134)) with (m / 2 ^ 67) in H1 by (clear; lia).
  pose proof (lower_lane _ _ (m / 2 ^ 67) _ _ _ _ _ H1 S0) as H0.
  replace (_ + 2 ^ 67 * (m / 2 ^ 67)) with m in H0 by (clear; lia).
  rewrite first_order_steps, <- Value. unfold tracks. fields.
  do 7 (split; [first [apply S0|apply S1|apply S2|apply S3]|]). split; [|split; [|apply H0]].
  - destruct H3 as [-> _]. now replace ((16 + (age + 1)) * 2 ^ 54) with ((16 + age) * 2 ^ 54 + 2 ^ 54) by ring.
  - clear - Zeta. destruct (_ =? 0); lia.
Qed.

Definition swaps_move_up (s : state) (w w' : lanes) : Prop :=
  swap (o0 w') = swap (first_order s) /\ swap (o1 w') = swap (o0 w) /\ swap (o2 w') = swap (o1 w).

Lemma lane_call (post : list Z -> Prop) o m l g_top e_top arguments rest variables :
  map (read variables) arguments
  = [f l; g l; d l; e l; odd o; swap o; correct o; g_carry o; e_carry o; m_carry o; m; g_top; e_top] ->
  bits o -> 0 <= m < 2 ^ 67 -> fits l -> bit g_top -> bit e_top ->
  (forall r, lane_step o m l g_top e_top r -> let l' := kept r in let o' := handed r in
     post (execute rest (variables ++
       [f l'; g l'; d l'; e l'; g_carry o'; e_carry o'; m_carry o'; g_dropped r; e_dropped r]))) ->
  post (execute (Call k1_inv_lane arguments rest) variables).
Proof.
  intros E Ho Hm Hl Hg He H. eapply calling; [rewrite E; now apply lane_correct|].
  intros ? (r & -> & Step). now apply H.
Qed.

Ltac call_lane o l r Step :=
  repeat assign;
  eapply (lane_call _ o _ l); [list_variables; reflexivity|first [assumption|unfold bit; bounded]..|];
  intros r Step; cbv zeta; cbn [app]; pose proof Step as (_ & _ & ? & ? & _).

Lemma step_correct scalar m age w s : selects scalar m -> 0 <= age <= 2000 -> tracks m age w s ->
  holds scalar m (age + 1) (divstep m s) (swaps_move_up s w)
        (run k1_inv_step (cells scalar (zeta s mod 2 ^ 12) w)).
Proof.
  intros Modulus Hage Tracks.
  assert (Hm : 0 <= m < 2 ^ 256) by now each_modulus Modulus.
  pose proof (fun r0 r1 r2 r3 => lanes_step m age w s r0 r1 r2 r3 Hm Hage Tracks) as Step.
  destruct Tracks as (F0 & F1 & F2 & F3 & B0 & B1 & B2 & _ & Zeta & Value).
  destruct (value_lowest_bits m w) as (Lg & Ld & Le & _). rewrite Value in Lg, Ld, Le. clear Value Hm.
  pose proof (first_order_bits s) as B. cbv [cells app].
  pose proof F0 as (? & ? & ? & ?). pose proof F1 as (? & ? & ? & ?).
  pose proof F2 as (? & ? & ? & ?). pose proof F3 as (? & ? & ? & ?).
  pose proof B0 as (? & ? & ? & ? & ? & ?). pose proof B1 as (? & ? & ? & ? & ? & ?).
  pose proof B2 as (? & ? & ? & ? & ? & ?). unfold bit in *.
  each_modulus Modulus; enter; repeat assign.
  all: eapply calling; [list_variables; apply (decide_correct s); clear - Lg Ld Le Zeta Hage; lia|].
  all: intros ? ->; cbn [app].
  all: call_lane (o2 w) (l3 w) r3 S3; call_lane (o1 w) (l2 w) r2 S2; call_lane (o0 w) (l1 w) r1 S1.
  all: call_lane (first_order s) (l0 w) r0 S0; finish.
  all: specialize (Step r0 r1 r2 r3 S3 S2 S1 S0); eexists; split; [|split; [exact Step|]].
  all: destruct S0 as (_ & _ & _ & _ & O0 & W0 & C0 & _), S1 as (_ & _ & _ & _ & O1 & W1 & C1 & _),
         S2 as (_ & _ & _ & _ & O2 & W2 & C2 & _).
  all: cbv [cells app swaps_move_up]; cbn [l0 o0 l1 o1 l2 o2 l3].
  all: rewrite ?O0, W0, ?C0, ?O1, W1, ?C1, ?O2, W2, ?C2, ?first_order_steps; repeat split.
Qed.

(** Three steps after g reaches zero, no swap is left on its way up. *)
Lemma steps_correct scalar m x count : selects scalar m -> 0 <= x < m -> Z.of_nat count <= 2000 ->
  let quiet after o := after <= Z.of_nat count -> swap o = 0 in
  holds scalar m (Z.of_nat count) (divsteps m count (first_state m x))
        (fun w => quiet 628 (o0 w) /\ quiet 629 (o1 w) /\ quiet 630 (o2 w))
        (Nat.iter count (run k1_inv_step) (run k1_inv_start [x; scalar])).
Proof.
  intros Modulus Hx. assert (m mod 2 = 1 /\ m < 2 ^ 256) as [Odd Hm] by now each_modulus Modulus.
  pose proof (start_correct scalar m x Modulus ltac:(lia)) as Start. revert Start.
  generalize (run k1_inv_start [x; scalar]). pose proof (step_correct scalar m) as Step. revert Step.
  generalize (run k1_inv_step). intros step Step first Start. cbv zeta.
  induction count as [|count IH]; intros Hcount.
  { destruct Start as (w & E & Tracks & _). exists w. do 2 (split; [assumption|]). lia. }
  destruct IH as (w & E & Tracks & Quiet); [lia|].
  change (Nat.iter (S count) step first) with (step (Nat.iter count step first)).
  rewrite E, divsteps_S, Nat2Z.inj_succ.
  apply Step in Tracks as (w' & E' & Tracks & Swap & Swaps); [|assumption|lia].
  exists w'. do 2 (split; [assumption|]). split; [|clear - Quiet Swaps; lia].
  intros Late. rewrite Swap. cbn [first_order swap]. rewrite enough_steps by lia. now destruct (_ <? _).
Qed.

Definition shows (sign value : Z) (results : list Z) : Prop :=
  results = [value mod R; value / R + 2 ^ 11 + 2 ^ 12 * sign] /\ - 2 ^ 11 <= value / R < 2 ^ 11.

Lemma read_correct f0 d0 d1 d2 d3 :
  0 <= f0 < 2 ^ 67 -> 0 <= d0 < 2 ^ 67 -> 0 <= d1 < 2 ^ 67 -> 0 <= d2 < 2 ^ 67 -> 0 <= d3 < 2 ^ 67 ->
  shows (f0 / 2 mod 2) (d0 + 2 ^ 67 * (d1 + 2 ^ 67 * (d2 + 2 ^ 67 * signed 67 d3)))
        (run k1_inv_read [f0; d0; d1; d2; d3]).
Proof.
  intros. enter. repeat assign. finish. unfold shows, signed, R. change (67 - 1) with 66.
  split; [repeat apply (f_equal2 cons); [..|reflexivity]|]; lia.
Qed.

(** From step 630 on, the two words stand still. *)
Lemma read_settled scalar m x count : selects scalar m -> 0 <= x < m -> 630 <= Z.of_nat count <= 2000 ->
  let s := divsteps m 630 (first_state m x) in
  let state := Nat.iter count (run k1_inv_step) (run k1_inv_start [x; scalar]) in
  shows (f s / 2 mod 2) (d s) (run k1_inv_read (map (fun cell => nth cell state 0) k1_inv_read_cells)).
Proof.
  intros Modulus Hx Hcount. assert (m mod 2 = 1 /\ m < 2 ^ 256) as [Odd Hm] by now each_modulus Modulus.
  destruct (finished m (count - 630) (divsteps m 630 (first_state m x))) as (_ & F & D); [apply enough_steps; lia|].
  cbv zeta. rewrite <- F, <- D, <- divsteps_add, Nat.sub_add by lia. clear F D.
  destruct (steps_correct scalar m x count Modulus Hx ltac:(lia))
    as (w & -> & (F0 & F1 & F2 & F3 & _ & _ & _ & _ & _ & <-) & Q0 & Q1 & Q2).
  cbv [k1_inv_read_cells map nth cells app]. destruct (value_lowest_bits m w) as (_ & _ & _ & <-).
  replace (d (value m w)) with (d (l0 w) + 2 ^ 67 * (d (l1 w) + 2 ^ 67 * (d (l2 w) + 2 ^ 67 * signed 67 (d (l3 w)))))
    by (unfold value, sums; rewrite Q0, Q1, Q2 by lia; reflexivity).
  apply read_correct; [apply F0|apply F0|apply F1|apply F2|apply F3].
Qed.

Lemma inverter_correct scalar m : selects scalar m ->
  inverts k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells scalar m.
Proof.
  intros Modulus x Hx.
  assert (prime m /\ m mod 2 = 1 /\ m < 2 ^ 256) as (Prime & Odd & Hm)
    by (each_modulus Modulus; (split; [exact p_is_prime || exact n_is_prime|easy])).
  pose proof (fun count => read_settled scalar m x count Modulus Hx) as Settled.
  pose proof (finished m 630 (first_state m x)) as OfZero. pose proof (divsteps_invert m x Odd 630 Prime) as Inverts.
  assert (Done : g (divsteps m 630 (first_state m x)) = 0) by (apply enough_steps; lia).
  revert Settled OfZero Inverts Done. generalize (divsteps m 630 (first_state m x)). cbv zeta. intros s Settled OfZero Inverts Done.
  do 2 eexists. split; [intros count Hcount; apply (Settled count Hcount)|].
  destruct (Settled 630%nat) as [_ Range]; [easy|]. clear Settled.
  replace (inverter_value _ _) with (if f s / 2 mod 2 =? 0 then d s else - d s).
  2:{ clear - Range. unfold inverter_value, R in *. destruct (Z.eqb_spec (f s / 2 mod 2) 0);
        lazymatch goal with |- context [?x <? ?y] => destruct (Z.ltb_spec x y) end; lia. }
  split; [now apply Z.mod_pos_bound|]. split; [clear - Range; lia|]. destruct (Z.eqb_spec x 0) as [Zero|Nonzero].
  - destruct (OfZero Zero) as (_ & _ & ->). now destruct (_ =? 0).
  - destruct Inverts as [[Unit|Unit] Inverse]; [lia|assumption| |]; rewrite Unit in *; refine (eq_trans _ Inverse); do 2 f_equal.
    all: change (1 / 2 mod 2 =? 0) with true; change (-1 / 2 mod 2 =? 0) with false; cbv iota; lia.
Qed.

Definition both_moduli :=
  conj (inverter_correct 0 p (or_introl (conj eq_refl eq_refl)))
       (inverter_correct 1 n (or_intror (conj eq_refl eq_refl))).
