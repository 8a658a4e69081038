(** What [answers] says of a single run. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Checked Spec.Commands Spec.History Spec.Instructions Spec.Sequencer.
From K1 Require Import Spec.Slots.
Import ListNotations.
Local Open Scope Z_scope.

Lemma signs_cases command : signs command = true -> command = SIGN \/ command = SIGN_WITH_ENTROPY.
Proof. intros [?%Z.eqb_eq|?%Z.eqb_eq]%orb_prop; auto. Qed.

Lemma answers_run m command x expected before : answers m command x expected ->
  exists e, run_once m command x before = Some e /\
    match expected with
    | Ok results =>
        reported e = 0 /\ (signs command = true -> [output_0 e; output_1 e; output_2 e] = results)
    | Refused code => reported e = code
    end.
Proof.
  unfold answers, run_once. generalize (Z.to_nat 20000).
  intros limit (program & final & -> & _ & Reports). eexists. split; [reflexivity|].
  destruct (Reports (started before) eq_refl) as [Report _]. destruct expected; [|exact Report].
  destruct Report as [Zero <-]. split; [exact Zero|]. now intros [-> | ->]%signs_cases.
Qed.

Lemma signature_run m command x signed before e : signs command = true ->
  answers m command x (signature_answer signed) -> run_once m command x before = Some e ->
  answer_of e = signature_answer signed.
Proof.
  intros Signs (? & -> & Report)%(answers_run _ _ _ _ before) [= ->]. unfold answer_of.
  destruct signed as [[]|]; [destruct Report as [-> ->]|rewrite Report]; easy.
Qed.

Definition blank : data := Build_data (fun _ => 0) 0 0 0 false 0 0 (fun _ => 0).

Lemma only_signature m command x signed results : signs command = true ->
  answers m command x (signature_answer signed) -> answers m command x (Ok results) ->
  signature_answer signed = Ok results.
Proof.
  intros Signs Signed (e & Run & Zero & Results)%(answers_run _ _ _ _ blank).
  rewrite <- (signature_run _ _ _ _ _ _ Signs Signed Run). unfold answer_of.
  now rewrite Zero, Results.
Qed.
