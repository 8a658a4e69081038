(** A signing command ends in the same way whatever the engine held, even when it refuses, and so
    a second run confirms the first. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Microcode.Graph Microcode.Operations Microcode.Schedule.
From K1 Require Import Spec.Checked Spec.Commands Spec.History Spec.Instructions Spec.Numbers Spec.Sequencer.
Import ListNotations.
Local Open Scope Z_scope.

Definition always_ends (m : machine) (command : Z) (x : operands) (e : ending) : Prop :=
  outputs_given e = 7 /\ forall before, run_once m command x before = Some e.

(** The checker has matched each output with a formula in the inputs alone, whatever the outcome. *)
Lemma check_repeats m command reference x : units_correct m -> result_count command = 3%nat ->
  check (microcode m) (constants m) command reference = true ->
  exists e B (V : faithful B m (operand x)),
    always_ends m command x e /\ reported e = value (status (reference B)).
Proof.
  unfold check, always_ends, run_once. intros Units ->.
  destruct (trace _ _ _ _) as [[program final]|]; [|discriminate]. cbv zeta.
  generalize (fst (fold_left collect (map (fun '(i, steps) => effects (constants m) steps i) program)
                             (empty, first_state))).
  intros g. destruct (fold_left (advance g) _ _) as [s|] eqn:Run; [|discriminate].
  rewrite !andb_true_iff, Z.eqb_eq, Nat.eqb_eq. intros [[[[Status Outputs] ->] Count] _].
  destruct (results _) as [|r0 [|r1 [|r2 []]]]; try discriminate Count.
  pose (v := expression_value m x g).
  exists (Build_ending (v (status (reference (builder_of g)))) (v r0) (v r1) (v r2) 7).
  exists (builder_of g), (valuation m x g Units). repeat split. intros before.
  assert (Tracks : tracks m x g first_state (started before)) by now intros ? [] a [= <-] [= <-].
  apply (run_tracks m x g program) in Tracks. rewrite Run in Tracks.
  apply (stores_value _ _ _ _ _ _ _ Tracks) in Status.
  apply (outputs_value _ _ _ _ _ _ Tracks) in Outputs. injection Outputs as ? ? ?.
  now do 2 f_equal.
Qed.

Lemma demand_is_no_fault `{V : faithful} code earlier condition : fits code -> code <> FAULT ->
  value earlier <> FAULT -> value (demand code earlier condition) <> FAULT.
Proof. intros. rewrite demand_value by assumption. unfold require. now destruct (_ && _). Qed.

Lemma runs_agree e : outputs_given e = 7 -> outcome_of_two e e = reported e.
Proof. unfold outcome_of_two. intros ->. rewrite !Z.eqb_refl. now destruct (reported e =? 0). Qed.

Definition confirmed (m : machine) (command : Z) (x : operands) : Prop :=
  exists e, (forall before, run_once m command x before = Some e)
    /\ (forall before between, run_twice m command x before between = Some e)
    /\ reported e <> FAULT.

Theorem checked_is_unchecked m command reference x : units_correct m -> result_count command = 3%nat ->
  check (microcode m) (constants m) command reference = true ->
  (forall B (V : faithful B m (operand x)), value (status (reference B)) <> FAULT) -> confirmed m command x.
Proof.
  intros Units Count Checked Fine.
  destruct (check_repeats _ _ _ x Units Count Checked) as (e & B & V & [Given Once] & Reported).
  exists e. repeat apply conj; [exact Once| |rewrite Reported; apply Fine].
  intros before between. unfold run_twice. rewrite !Once, (runs_agree e Given). now destruct e.
Qed.
