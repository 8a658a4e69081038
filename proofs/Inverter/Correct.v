(** The inverter's C, started and then stepped, shows the inverse. *)
From Coq Require Import Lia List ZArith Znumtheory.
From K1 Require Import Inverter.Divsteps Inverter.Lanes Inverter.Parts Inverter.Symbolic.
From K1 Require Import Inverter.Termination Field.Stepping Primality.Moduli.
From K1 Require Import Spec.Inverter Spec.Numbers Spec.StraightLine.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

Definition cells (scalar counter : Z) (lower : stack) (top : numbers) : list Z :=
  let numbers l := [f l; g l; d l; e l] in
  let order o := factors o ++ [swap o; g_carry o; e_carry o; m_carry o; f_spill o; d_spill o] in
  [scalar; counter] ++ flat_map (fun '(l, o) => numbers l ++ order o) lower ++ numbers top.

(** The cells hold the state [s] in seven lanes, and [count] of the orders among them have no swap. *)
Definition holds (scalar m : Z) (s : state) (count : nat) (state : list Z) : Prop :=
  exists lower top, state = cells scalar (delta s mod 2 ^ 13) lower top
    /\ length lower = 6%nat /\ quiet count lower /\ sound lower top /\ value m 1 lower top = s.

Definition selects (scalar m : Z) : Prop := scalar = 0 /\ m = p \/ scalar = 1 /\ m = n.

Ltac each_modulus H := destruct H as [[-> ->]|[-> ->]].

Lemma selected scalar m : selects scalar m -> 0 <= scalar < 2 /\ m mod 2 = 1 /\ 0 <= m < 2 ^ 256.
Proof. intros Modulus. now each_modulus Modulus. Qed.

Definition idle : order := Order 0 0 0 0 0 0 0 0 0 0 0.

Lemma sums_idle m unit s : sums idle (k idle * m / unit) s = s.
Proof.
  change (k idle * m / unit) with (0 / unit). rewrite Zdiv_0_l. destruct s.
  cbv [sums taken term idle c0 c1 swap g_carry e_carry m_carry Z.eqb Divsteps.f Divsteps.g Divsteps.d Divsteps.e]. f_equal; lia.
Qed.

Lemma start_correct scalar m x : selects scalar m -> 0 <= x < 2 ^ 256 ->
  holds scalar m (first_state m x) 0 (run k1_inv_start [x; scalar]).
Proof.
  intros Modulus Hx. each_modulus Modulus; enter; repeat assign; finish; cbn [Z.eqb].
  all: eexists [(Numbers _ _ _ _, idle); (Numbers _ _ _ _, idle); (Numbers _ _ _ _, idle);
                (Numbers _ _ _ _, idle); (Numbers _ _ _ _, idle); (Numbers _ _ _ _, idle)], (Numbers _ _ _ _).
  all: split; [cbv [cells factors flat_map app idle f g d e c0 c1 k0 k1 k2 swap g_carry e_carry m_carry f_spill d_spill]; reflexivity|].
  all: split; [reflexivity|]; split; [constructor|]; unfold sound; cbn [value]; rewrite !sums_idle.
  all: lazymatch goal with |- context [extended ?top] =>
         assert (Small : small top) by (unfold small; cbn [f g d e]; lia);
         replace (extended top) with top by (unfold extended; cbn [f g d e]; f_equal; symmetry; apply signed_39 || apply signed_37; lia)
       end.
  all: split; [|cbv [under first_state held f g d e p n]; f_equal; lia].
  all: split; [repeat (apply Forall_cons; [split; [|easy]|]); [..|constructor]|split; [|exact Small]].
  all: unfold fits; cbn [f g d e]; repeat lazymatch goal with |- 0 <= _ < _ => bounded | |- _ /\ _ => split end.
Qed.

Lemma lowest_bits m l o rest top : let s := value m 1 ((l, o) :: rest) top in
  f l mod 2 ^ 2 = f s mod 4 /\ g l mod 2 ^ 2 = g s mod 4 /\ d l mod 2 ^ 3 = d s mod 8 /\ e l mod 2 ^ 3 = e s mod 8.
Proof. cbn [value]. set (above := sums _ _ _). cbn [under f g d e]. clearbody above. lia. Qed.

Lemma pick_call (post : list Z -> Prop) scalar m o unit pieces arguments rest variables : selects scalar m -> bits o ->
  map (read variables) arguments = scalar :: k0 o :: k1 o :: k2 o :: pieces ->
  let agrees scalar m := every 0 8 (fun times =>
    same (run k1_inv_pick (scalar :: times mod 2 :: times / 2 mod 2 :: times / 4 :: pieces)) [times * m / unit mod 2 ^ 39]) in
  (agrees 0 p && agrees 1 n)%bool = true ->
  post (execute rest (variables ++ [k o * m / unit mod 2 ^ 39])) -> post (execute (Call k1_inv_pick arguments rest) variables).
Proof.
  intros Modulus (_ & _ & K0 & K1 & K2 & _) E agrees [P N]%andb_prop. unfold bit in *.
  assert (All : agrees scalar m = true) by (each_modulus Modulus; assumption). clear P N Modulus. subst agrees. cbv beta in All.
  assert (0 <= k o < 8 /\ k o mod 2 = k0 o /\ k o / 2 mod 2 = k1 o /\ k o / 4 = k2 o) as (K & E0 & E1 & E2) by (clear - K0 K1 K2; unfold k; lia).
  at_ (k o) All. apply same_equal in All. rewrite E0, E1, E2 in All. now rewrite (run_call _ _ _ _ _ _ E All).
Qed.

Lemma lane_call (post : list Z -> Prop) o multiple l g_top e_top arguments rest variables :
  map (read variables) arguments = lane_arguments o multiple l g_top e_top ->
  bits o -> 0 <= multiple < 2 ^ 39 -> fits l -> 0 <= g_top < 8 -> 0 <= e_top < 8 ->
  (forall r, lane_step o multiple l g_top e_top r -> post (execute rest (variables ++ lane_results r))) ->
  post (execute (Call k1_inv_lane arguments rest) variables).
Proof.
  intros E Ho Hm Hl Hg He H. eapply calling; [rewrite E; now apply lane_correct|].
  intros ? (r & -> & Step). now apply H.
Qed.

Ltac call_lane scalar m o l unit r Step :=
  repeat assign;
  eapply (pick_call _ scalar m o unit); [assumption|assumption|list_variables; reflexivity|vm_compute; reflexivity|]; cbn [app]; repeat assign;
  eapply (lane_call _ o _ l); [list_variables; (reflexivity || (symmetry; auto))|lazymatch goal with |- 0 <= _ < _ => bounded | _ => assumption end..|];
  intros r Step; cbv [lane_results app].

Lemma step_correct scalar m (s : state) count state : selects scalar m -> regular s -> - 2 ^ 12 <= delta s < 2 ^ 12 - 1 ->
  holds scalar m s count state ->
  holds scalar m (divstep m s) (if g s =? 0 then S count else 0) (run k1_inv_step state).
Proof.
  intros Modulus Regular Delta (lower & top & -> & Length & Quiet & Sound & Value).
  destruct (selected _ _ Modulus) as (Scalar & Odd & Hm).
  assert (Bits : bits (order_for m s)) by apply first_order_bits.
  pose (cycles results := exists r lower' top', cycle m 1 (order_for m s) top r lower lower' top'
                                                /\ results = cells scalar (delta (divstep m s) mod 2 ^ 13) lower' top').
  enough (cycles (run k1_inv_step (cells scalar (delta s mod 2 ^ 13) lower top))) as (r & lower' & top' & Cycle & ->).
  { exists lower', top'. destruct (swaps_move_up _ _ _ _ _ _ _ _ Cycle) as [-> Moves].
    destruct (cycle_correct _ _ _ _ _ _ _ _ Cycle eq_refl Bits Sound) as (Sound' & -> & _).
    do 2 (split; [easy|]). split; [|now rewrite Value, Z.div_1_r, first_order_steps].
    destruct (Z.eqb_spec (g s) 0) as [Zero|]; [|constructor]. apply Moves; [|exact Quiet]. unfold order_for. now rewrite Zero. }
  destruct lower as [|[l0 o0] [|[l1 o1] [|[l2 o2] [|[l3 o3] [|[l4 o4] [|[l5 o5] [|]]]]]]]; try discriminate Length.
  pose proof (lowest_bits m l0 o0 [(l1, o1); (l2, o2); (l3, o3); (l4, o4); (l5, o5)] top) as Lowest. rewrite Value in Lowest.
  pose proof (factors_correct m s Odd Regular) as Factors. destruct Lowest as (Lf & Lg & Ld & Le). rewrite <- Lf, <- Lg, <- Ld, <- Le in Factors.
  pose proof (decide_correct (factor (f s) (g s)) (delta s) ltac:(pose proof (factor_cases (f s) (g s)) as C; clear - C; cbv zeta in C; lia) Delta) as Decide.
  set (o := order_for m s) in *. 
  change ([swap o; delta (divstep m s) mod 2 ^ 13] = run k1_inv_decide [c0 o; c1 o; delta s mod 2 ^ 13]) in Decide.
  pose (subtracts := if c0 o =? 0 then 0 else c1 o).
  assert (First : forall l multiple g_top e_top, lane_arguments o multiple l g_top e_top
    = [f l; g l; d l; e l; c0 o; c1 o; swap o; subtracts; subtracts; 0; 0; 0; multiple; g_top; e_top]) by reflexivity. subst subtracts.
  clearbody o. destruct Sound as (All & Fits & _). clear Value Quiet Length Lf Lg Ld Le Regular Delta Odd.
  repeat (apply Forall_cons_iff in All as [[? ?] All]). clear All.
  repeat match goal with H : ?sound _ |- _ => lazymatch sound with fits => idtac | bits => idtac end; generalize H;
    let Copy := fresh in pose proof H as Copy; unfold fits, bits, bit in Copy; revert Copy; clear H end.
  intros. repeat match goal with H : 0 <= _ < _ /\ _ |- _ => destruct H end.
  cbv [cells factors flat_map app]. enter. repeat assign.
  eapply (calling _ _ _ _ _ (eq (factors o))).
  { list_variables. rewrite <- Factors. do 6 f_equal. clear - Modulus. now each_modulus Modulus. }
  intros ? <-. cbv [factors app]. repeat assign.
  eapply (calling _ _ _ _ _ (eq _)); [list_variables; exact Decide|]. intros ? <-. cbn [app]. clear Factors Decide.
  call_lane scalar m o5 top (2 ^ 234) r6 S6. call_lane scalar m o4 l5 (2 ^ 195) r5 S5. call_lane scalar m o3 l4 (2 ^ 156) r4 S4.
  call_lane scalar m o2 l3 (2 ^ 117) r3 S3. call_lane scalar m o1 l2 (2 ^ 78) r2 S2. call_lane scalar m o0 l1 (2 ^ 39) r1 S1.
  call_lane scalar m o l0 1 r0 S0. finish.
  exists r0. do 2 eexists. split.
  { eapply Lower; [|exact S0]. eapply Lower; [|exact S1]. eapply Lower; [|exact S2]. eapply Lower; [|exact S3].
    eapply Lower; [|exact S4]. eapply Lower; [|exact S5]. apply Top; [assumption || easy|exact S6]. }
  reflexivity.
Qed.

(** Six steps after g reaches zero, no swap is left on its way up. *)
Lemma steps_correct scalar m x count : selects scalar m -> 0 <= x < m -> Z.of_nat count <= 2000 ->
  holds scalar m (divsteps m count (first_state m x)) (count - 414)
        (Nat.iter count (run k1_inv_step) (run k1_inv_start [x; scalar])).
Proof.
  intros Modulus Hx. destruct (selected _ _ Modulus) as (_ & Odd & _ & Hm).
  pose proof (start_correct scalar m x Modulus ltac:(lia)) as Start. revert Start.
  generalize (run k1_inv_start [x; scalar]). pose proof (step_correct scalar m) as Step. revert Step.
  generalize (run k1_inv_step). intros step Step first Start. induction count as [|count IH]; intros Hcount; [exact Start|].
  change (Nat.iter (S count) step first) with (step (Nat.iter count step first)). rewrite divsteps_S.
  apply Step in IH; [|assumption|now apply divsteps_keep|pose proof (delta_grows m x count); lia|lia].
  destruct (Nat.le_gt_cases 414 count).
  - rewrite enough_steps in IH by lia. now replace (S count - 414)%nat with (S (count - 414)) by lia.
  - replace (S count - 414)%nat with O by lia. destruct IH as (lower & top & ? & ? & _ & ?). exists lower, top.
    now do 2 (split; [assumption|]); split; [constructor|].
Qed.

Definition shows (sign value : Z) (results : list Z) : Prop :=
  results = [value mod R; value / R + 2 ^ 11 + 2 ^ 12 * sign] /\ - 2 ^ 11 <= value / R < 2 ^ 11.

Lemma read_correct f0 d0 d1 d2 d3 d4 d5 d6 :
  Forall (fun x => 0 <= x < 2 ^ 39) [f0; d0; d1; d2; d3; d4; d5; d6] -> - 2 ^ 26 <= signed 39 d6 < 2 ^ 26 ->
  shows (f0 / 2 mod 2) (fold_right (fun x above => x + 2 ^ 39 * above) (signed 39 d6) [d0; d1; d2; d3; d4; d5])
        (run k1_inv_read [f0; d0; d1; d2; d3; d4; d5; d6]).
Proof.
  intros All Small. repeat (apply Forall_cons_iff in All as [? All]). enter. repeat assign. finish.
  cbv [shows signed R fold_right] in *. change (39 - 1) with 38 in *.
  split; [repeat apply (f_equal2 cons); [..|reflexivity]|]; lia.
Qed.

(** From step 420 on, the two words stand still. *)
Lemma read_settled scalar m x count : selects scalar m -> 0 <= x < m -> 420 <= Z.of_nat count <= 2000 ->
  let s := divsteps m 420 (first_state m x) in
  let state := Nat.iter count (run k1_inv_step) (run k1_inv_start [x; scalar]) in
  shows (f s / 2 mod 2) (d s) (run k1_inv_read (map (fun cell => nth cell state 0) k1_inv_read_cells)).
Proof.
  intros Modulus Hx Hcount. destruct (selected _ _ Modulus) as (_ & Odd & _ & Hm).
  destruct (finished m (count - 420) (divsteps m 420 (first_state m x))) as (_ & F & D); [apply enough_steps; lia|].
  cbv zeta. rewrite <- F, <- D, <- divsteps_add, Nat.sub_add by lia. clear F D.
  destruct (steps_correct scalar m x count Modulus Hx ltac:(lia)) as (lower & top & -> & Length & Quiet & (All & Fits & Small) & <-).
  rewrite (quiet_value m lower top 1 (count - 414)) by (assumption || lia).
  destruct lower as [|[l0 o0] [|[l1 o1] [|[l2 o2] [|[l3 o3] [|[l4 o4] [|[l5 o5] [|]]]]]]]; try discriminate Length.
  replace (f (value _ _ _ _) / 2 mod 2) with (f l0 / 2 mod 2)
    by (clear; cbn [value]; set (above := sums o0 _ _); cbn [under f]; clearbody above; lia).
  cbv [k1_inv_read_cells map nth cells factors flat_map app]. apply read_correct; [|apply Small].
  repeat (apply Forall_cons_iff in All as [[(? & _ & ? & _) _] All]). destruct Fits as (_ & _ & ? & _).
  repeat (apply Forall_cons; [assumption|]). constructor.
Qed.

Lemma inverter_correct scalar m : selects scalar m ->
  inverts k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells scalar m.
Proof.
  intros Modulus x Hx.
  assert (prime m /\ m mod 2 = 1 /\ m < 2 ^ 256) as (Prime & Odd & Hm)
    by (each_modulus Modulus; (split; [exact p_is_prime || exact n_is_prime|easy])).
  pose proof (fun count => read_settled scalar m x count Modulus Hx) as Settled.
  pose proof (finished m 420 (first_state m x)) as OfZero. pose proof (divsteps_invert m x Odd 420 Prime) as Inverts.
  assert (Done : g (divsteps m 420 (first_state m x)) = 0) by (apply enough_steps; lia).
  revert Settled OfZero Inverts Done. generalize (divsteps m 420 (first_state m x)). cbv zeta. intros s Settled OfZero Inverts Done.
  do 2 eexists. split; [intros count Hcount; apply (Settled count Hcount)|].
  destruct (Settled 420%nat) as [_ Range]; [easy|]. clear Settled.
  replace (inverter_value _ _) with (if f s / 2 mod 2 =? 0 then d s else - d s).
  2:{ clear - Range. unfold inverter_value, R in *. destruct (Z.eqb_spec (f s / 2 mod 2) 0);
        lazymatch goal with |- context [?x <? ?y] => destruct (Z.ltb_spec x y) end; lia. }
  split; [now apply Z.mod_pos_bound|]. split; [clear - Range; lia|]. destruct (Z.eqb_spec x 0) as [Zero|Nonzero].
  - destruct (OfZero (f_equal (Z.mul 2) Zero)) as (_ & _ & ->). now destruct (_ =? 0).
  - destruct Inverts as [[Unit|Unit] Inverse]; [lia|assumption| |]; rewrite Unit in *; refine (eq_trans _ Inverse); do 2 f_equal.
    all: change (1 / 2 mod 2 =? 0) with true; change (-1 / 2 mod 2 =? 0) with false; cbv iota; lia.
Qed.

Definition both_moduli :=
  conj (inverter_correct 0 p (or_introl (conj eq_refl eq_refl)))
       (inverter_correct 1 n (or_intror (conj eq_refl eq_refl))).
