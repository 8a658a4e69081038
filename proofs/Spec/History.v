(** A command from its request to its outcome, and the slots after any number of commands.
    [None] means that the microcode met a hazard or did not halt. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Checked Spec.Commands Spec.Instructions Spec.Numbers Spec.Sequencer Spec.Slots.
From K1 Require Export Spec.Cycle.
Import ListNotations.
Local Open Scope Z_scope.

(** The run of which [answers] speaks, on an engine that held [before]. *)
Definition run_once (m : machine) (command : Z) (inputs : Z -> Z) (before : data) : option ending :=
  match trace (microcode m) (Z.to_nat 30000) (fetch_from command) (empty_scoreboard command) with
  | Some (program, final) =>
      let d := fold_left (fun d '(i, steps) => perform m inputs steps i d) program (started before) in
      Some {| reported := outcome d; output_0 := outputs d 0; output_1 := outputs d 1;
              output_2 := outputs d 2; outputs_given := given final |}
  | None => None
  end.

(** The results are the first run's. [between] stands for whatever it left in the engine. *)
Definition run_twice (m : machine) (command : Z) (inputs : Z -> Z) (before between : data) :=
  match run_once m command inputs before, run_once m command inputs between with
  | Some first, Some second =>
      Some {| reported := outcome_of_two first second; output_0 := output_0 first;
              output_1 := output_1 first; output_2 := output_2 first;
              outputs_given := outputs_given first |}
  | _, _ => None
  end.

(** The end of a signing command, as an answer. *)
Definition answer_of (e : ending) : answer :=
  if reported e =? 0 then Ok [output_0 e; output_1 e; output_2 e] else Refused (reported e).

(** All that bears on a command, apart from the slots. *)
Record event := {
  requested : request;
  buffers : operands;
  key_is_whole : bool;
  held_before : data;
  held_between : data;
  aborted : bool;
}.

(** The microcode reads the operand buffers, and the key in the named slot [s]. *)
Definition inputs_of (e : event) (s : slot) (name : Z) : Z :=
  if name =? SLOT_KEY then key s else buffers e name.

Definition with_no_output (outcome : Z) : ending := Build_ending outcome 0 0 0 0.

(** The slots by their numbers. *)
Definition refusal_of (e : event) (slots : Z -> slot) : Z :=
  let c := requested e in refusal offered c (slots (named c)) (slots (targeted c)) (key_is_whole e).

Definition end_of (m : machine) (e : event) (slots : Z -> slot) : option ending :=
  let command := code (requested e) in
  let s := slots (named (requested e)) in
  if negb (refusal_of e slots =? 0) || empties command then Some (with_no_output (refusal_of e slots))
  else if aborted e then Some (with_no_output ABORTED)
  else if signs command && checked s then run_twice m command (inputs_of e s) (held_before e) (held_between e)
  else run_once m command (inputs_of e s) (held_before e).

(** [history] is the commands since the reset, the newest first. *)
Fixpoint slots_after (m : machine) (history : list event) : option (Z -> slot) :=
  match history with
  | [] => Some (fun _ => empty_slot)
  | e :: earlier =>
      match slots_after m earlier with
      | Some slots =>
          let c := requested e in
          let ended last number :=
            slot_after c (reported last) (staged_key c (buffers e KEY) last) (slots (named c)) number (slots number) in
          option_map ended (end_of m e slots)
      | None => None
      end
  end.
