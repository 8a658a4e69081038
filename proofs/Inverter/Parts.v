(** What the inverter's three small C functions compute. *)
From Coq Require Import Bool Lia List Morphisms ZArith.
From K1 Require Import Inverter.Divsteps Inverter.Lanes Inverter.Symbolic Field.Stepping Spec.StraightLine.
From Extracted Require Import Kernels.
Import ListNotations.
Local Open Scope Z_scope.

Definition lane_arguments o multiple l g_top e_top : list Z :=
  [f l; g l; d l; e l; c0 o; c1 o; swap o; g_carry o; e_carry o; m_carry o; f_spill o; d_spill o; multiple; g_top; e_top].

Definition lane_results (r : outcome) : list Z :=
  [f r; g r / 4; d r; e r / 4; g_out r; e_out r; m_out r; f_out r; d_out r; g r mod 8; e r mod 8].

Definition lane_result o multiple l g_top e_top (results : list Z) : Prop :=
  exists r, results = lane_results r /\ lane_step o multiple l g_top e_top r.

Lemma lane_correct o multiple l g_top e_top : bits o -> 0 <= multiple < 2 ^ 39 -> fits l -> 0 <= g_top < 8 -> 0 <= e_top < 8 ->
  lane_result o multiple l g_top e_top (run k1_inv_lane (lane_arguments o multiple l g_top e_top)).
Proof.
  unfold bits, fits, bit, lane_arguments. intros (? & ? & ? & ? & ? & ? & ? & ? & ? & ? & ?) ? (? & ? & ? & ?) ? ?.
  enter. repeat assign. finish.
  eexists (Outcome (Numbers _ _ _ _) _ _ _ _ _). cbv [lane_results lane_step pair_step taken term handed quarter fits bits bit].
  cbn [summed g_out e_out m_out f_out d_out f g d e c0 c1 k0 k1 k2 swap g_carry e_carry m_carry f_spill d_spill].
  split; [change 4 with (2 ^ 2); change 8 with (2 ^ 3); reflexivity|].
  repeat lazymatch goal with |- 0 <= _ < _ => bounded | |- _ /\ _ => split end.
  all: clear; each_choice; lia.
Qed.

(** The next has so few inputs that it is run on all of them. *)
Definition every (low count : Z) (holds : Z -> bool) : bool :=
  snd (Z.iter count (fun '(x, so_far) => (x + 1, so_far && holds x)) (low, true)).

Lemma every_one low count holds x : every low count holds = true -> low <= x < low + count -> holds x = true.
Proof.
  intros All Range. revert All. unfold every. rewrite iter_nat_of_Z by lia. set (step := fun '(x, so_far) => (x + 1, so_far && holds x)).
  assert (Steps : forall steps, let after := Nat.iter steps step (low, true) in
    fst after = low + Z.of_nat steps /\ (snd after = true -> x < fst after -> holds x = true)).
  { induction steps as [|steps IH]; [cbn; lia|]. cbv zeta in *. change (Nat.iter (S steps) step (low, true)) with (step (Nat.iter steps step (low, true))).
    destruct (Nat.iter steps step _) as [y so_far]. cbn [step fst snd] in *. split; [lia|].
    intros [Earlier Last]%andb_prop Below. destruct (Z.eq_dec x y) as [-> |]; [easy|]. apply IH; [easy|lia]. }
  destruct (Steps (Z.abs_nat count)) as [Reached Holds]. intros All. apply (Holds All). lia.
Qed.

Ltac at_ x All :=
  lazymatch type of All with every ?low ?count ?holds = true =>
    apply (every_one low count holds x) in All; [cbv beta in All|clear All; lia] end.

Definition same (a b : list Z) : bool := if list_eq_dec Z.eq_dec a b then true else false.

Lemma same_equal a b : same a b = true -> a = b.
Proof. unfold same. now destruct (list_eq_dec _ _ _). Qed.

Definition factors (o : order) : list Z := [c0 o; c1 o; k0 o; k1 o; k2 o].

#[local] Existing Instances eqm_setoid Zplus_eqm Zminus_eqm Zmult_eqm Zopp_eqm.

Lemma factors_correct m (s : state) : m mod 2 = 1 -> regular s ->
  run k1_inv_factors [f s mod 4; g s mod 4; d s mod 8; e s mod 8; m mod 8] = factors (order_for m s).
Proof.
  intros Odd [F E].
  assert (All : every 0 2 (fun f => every 0 4 (fun g => every 0 8 (fun d => every 0 4 (fun e => every 0 4 (fun m =>
    same (run k1_inv_factors [2 * f + 1; g; d; 2 * e; 2 * m + 1])
         (factors (order_for (2 * m + 1) (State 0 (Numbers (2 * f + 1) g d (2 * e)))))))))) = true) by vm_cast_no_check (eq_refl true).
  at_ (f s mod 4 / 2) All. at_ (g s mod 4) All. at_ (d s mod 8) All. at_ (e s mod 8 / 2) All. at_ (m mod 8 / 2) All.
  apply same_equal in All.
  replace (2 * (f s mod 4 / 2) + 1) with (f s mod 4) in All by (clear - F; lia).
  replace (2 * (e s mod 8 / 2)) with (e s mod 8) in All by (clear - E; lia).
  replace (2 * (m mod 8 / 2) + 1) with (m mod 8) in All by (clear - Odd; lia).
  rewrite All. clear. unfold order_for. cbn [held f g d e].
  replace (factor (f s mod 4) _) with (factor (f s) (g s)) by (unfold factor; f_equal; change (eqm 4 (1 - g s * f s) (1 - g s mod 4 * (f s mod 4))); now rewrite !Zmod_eqm).
  generalize (factor (f s) (g s)). intros c. replace (correction (m mod 8) _) with (correction m (e s + c * d s)); [reflexivity|].
  change (eqm 8 (- (e s + c * d s) * m) (- (e s mod 8 + c * (d s mod 8)) * (m mod 8))). now rewrite !Zmod_eqm.
Qed.

Lemma decide_correct c delta : -1 <= c <= 2 -> - 2 ^ 12 <= delta < 2 ^ 12 - 1 ->
  [Z.b2z (swaps c delta); next_delta c delta mod 2 ^ 13] = run k1_inv_decide [c mod 2; c / 2 mod 2; delta mod 2 ^ 13].
Proof.
  intros C Delta. enter. repeat assign. finish. unfold next_delta, swaps.
  assert (c = -1 \/ c = 0 \/ c = 1 \/ c = 2) as [-> |[-> |[-> | ->]]] by lia; clear C; each_known_choice.
  all: try match goal with |- context [?a <=? ?b] => destruct (Z.leb_spec a b) end; cbn [Z.b2z].
  all: repeat (apply f_equal2; [each_choice; lia|]); reflexivity.
Qed.
