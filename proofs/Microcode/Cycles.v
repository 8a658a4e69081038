(** Stepping the model a cycle at a time does what [trace] lists. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Checked Spec.Commands Spec.Cycle Spec.History Spec.Instructions Spec.Sequencer.
Import ListNotations.
Local Open Scope Z_scope.

Lemma halt_changes_nothing m x steps i d s : is [HALT] i = true ->
  perform m x steps i d = d
  /\ given (next_scoreboard i s) = given s /\ written (next_scoreboard i s) = written s.
Proof.
  destruct i as [opcode], d. unfold is. cbn [existsb Instructions.opcode].
  rewrite orb_false_r. intros ->%Z.eqb_eq. repeat split.
Qed.

Lemma stays m x limit now : running now = false -> step_while_running m x limit now = now.
Proof. destruct limit; cbn [step_while_running]; [|intros ->]; reflexivity. Qed.

Lemma steps_follow_trace m x limit : forall f s d,
  let after := step_while_running m x limit (Build_state f s d true false) in
  match trace (microcode m) limit f s with
  | Some (program, final) =>
      halted after = true /\ held after = fold_left (fun d '(i, steps) => perform m x steps i d) program d
      /\ given (board after) = given final /\ written (board after) = written final
  | None => halted after = false
  end.
Proof.
  induction limit as [|limit Later]; intros f s d; [reflexivity|].
  cbn [step_while_running trace running]. unfold step, due. cbn [fetching board held].
  set (i := issued _ f). destruct (safe i f s); [destruct (is [HALT] i) eqn:Halts|]; cbn [andb negb].
  - rewrite stays by reflexivity. exact (conj eq_refl (halt_changes_nothing _ _ _ _ _ _ Halts)).
  - specialize (Later (next_fetcher (microcode m (address f)) f) (next_scoreboard i s)).
    destruct (trace _ limit _ _) as [[later final]|]; apply Later.
  - rewrite stays by reflexivity. reflexivity.
Qed.

Lemma runs_by_steps m command x before : run_once m command x before =
  let after := step_while_running m x (Z.to_nat 30000) (start command before) in
  if halted after then Some (ending_of after) else None.
Proof.
  unfold run_once, start, ending_of. generalize (Z.to_nat 30000). intros limit.
  generalize (steps_follow_trace m x limit (fetch_from command) (empty_scoreboard command) (started before)).
  cbv zeta. destruct (trace _ limit _ _) as [[program final]|]; [intros (-> & -> & -> & _)|intros ->]; reflexivity.
Qed.

Lemma answers_by_steps m command (x : operands) expected : answers m command x expected <->
  forall before, let after := step_while_running m x (Z.to_nat 30000) (start command before) in
    halted after = true /\ given (board after) = Z.ones (Z.of_nat (result_count command))
    /\ reports command (held after) expected
    /\ forall r, 0 <= r < 128 -> command = WIPE \/ bits r 1 (written (board after)) = 1 -> registers (held after) r = 0.
Proof.
  unfold answers, start. generalize (Z.to_nat 30000). intros limit.
  pose proof (steps_follow_trace m x limit (fetch_from command) (empty_scoreboard command)) as Follows.
  cbv zeta in *. split.
  - intros (program & final & Traced & Given & Answers) before. rewrite Traced in Follows.
    edestruct Follows as (-> & -> & -> & ->). repeat split; [exact Given|apply Answers; reflexivity..].
  - intros Stepped. destruct (Stepped (Build_data (fun _ => 0) 0 0 0 false 0 0 (fun _ => 0))) as (Halted & Given & _).
    destruct (trace _ limit _ _) as [[program final]|]; [|rewrite Follows in Halted; discriminate].
    exists program, final. split; [reflexivity|]. split.
    + rewrite <- Given. symmetry. apply Follows.
    + intros before Cleared. destruct (Follows before) as (_ & <- & _ & <-).
      destruct (Stepped before) as (_ & _ & Answer). destruct before. cbn in Cleared. subst. exact Answer.
Qed.
