(** What [answers] says of a single run. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Checked Spec.Commands Spec.History Spec.Instructions Spec.Sequencer.
Import ListNotations.
Local Open Scope Z_scope.

Lemma among_cases commands command : is_among commands command = true -> In command commands.
Proof. now intros (? & ? & ->%Z.eqb_eq)%existsb_exists. Qed.

Lemma answers_run m command x expected before : answers m command x expected ->
  exists e, run_once m command x before = Some e /\ outputs_given e = Z.ones (Z.of_nat (result_count command)) /\
    match expected with
    | Ok results => reported e = 0 /\ firstn (result_count command) [output_0 e; output_1 e; output_2 e] = results
    | Refused code => reported e = code
    end.
Proof.
  unfold answers, run_once. generalize (Z.to_nat 30000).
  intros limit (program & final & -> & Given & Reports). eexists. split; [reflexivity|]. split; [exact Given|].
  destruct (Reports (started before) eq_refl) as [Report _]. destruct expected; [|exact Report].
  destruct Report as [Zero <-]. split; [exact Zero|]. unfold result_count. now repeat destruct (is_among _ _).
Qed.

Lemma run_answers m command x expected before e : expected <> Refused 0 ->
  answers m command x expected -> run_once m command x before = Some e -> answer_of command e = expected.
Proof.
  intros Proper (? & -> & _ & Report)%(answers_run _ _ _ _ before) [= ->]. unfold answer_of.
  destruct expected; [now destruct Report as [-> <-]|rewrite Report]. destruct (Z.eqb_spec code 0); congruence.
Qed.

Definition blank : data := Build_data (fun _ => 0) 0 0 0 false 0 0 (fun _ => 0).

Lemma only_answer m command x expected results : expected <> Refused 0 ->
  answers m command x expected -> answers m command x (Ok results) -> expected = Ok results.
Proof.
  intros Proper Signed Other. destruct (answers_run _ _ _ _ blank Other) as (e & Run & _).
  rewrite <- (run_answers _ _ _ _ _ _ Proper Signed Run). now apply (run_answers m command x _ blank).
Qed.
