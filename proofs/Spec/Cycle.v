(** One cycle of the whole model. The harness of equiv.sequencer is printed from [start] and [step]. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Checked Spec.Instructions Spec.Sequencer.
Import ListNotations.
Local Open Scope Z_scope.

(** A model that is neither running nor halted has met a hazard. *)
Record state := { fetching : fetcher; board : scoreboard; held : data; running : bool; halted : bool }.

(** A start clears the outcome, and need clear nothing else. *)
Definition started (d : data) : data := {|
  registers := registers d; cursor := cursor d; digit := digit d; inverting := inverting d;
  modulo_n := modulo_n d; hash := hash d; outcome := 0; outputs := outputs d;
|}.

Definition start (command : Z) (before : data) : state := {|
  fetching := fetch_from command; board := empty_scoreboard command; held := started before;
  running := true; halted := false;
|}.

Definition due (m : machine) (f : fetcher) : instruction := issued (microcode m (address f)) f.

(** For a model that is running. *)
Definition step (m : machine) (inputs : Z -> Z) (now : state) : state :=
  let f := fetching now in
  let i := due m f in
  let is_safe := safe i f (board now) in {|
  fetching := next_fetcher (microcode m (address f)) f;
  board := next_scoreboard i (board now);
  held := perform m inputs (inverter_steps (board now)) i (held now);
  running := is_safe && negb (is [HALT] i);
  halted := is_safe && is [HALT] i;
|}.

Fixpoint step_while_running (m : machine) (inputs : Z -> Z) (limit : nat) (now : state) : state :=
  match limit with
  | O => now
  | S limit => if running now then step_while_running m inputs limit (step m inputs now) else now
  end.

(** What the core takes from a model that has halted. *)
Definition ending_of (after : state) : ending := let d := held after in {|
  reported := outcome d; output_0 := outputs d 0; output_1 := outputs d 1; output_2 := outputs d 2;
  outputs_given := given (board after);
|}.

(** The outputs with the numbers 4 to 6 repeat those. *)
Definition repeated_by (after : state) : ending := let d := held after in {|
  reported := outcome d; output_0 := outputs d 4; output_1 := outputs d 5; output_2 := outputs d 6;
  outputs_given := bits 4 3 (given (board after));
|}.
