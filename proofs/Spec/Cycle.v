(** One cycle of the whole model. The harness of equiv.sequencer is printed from [start] and [step]. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Instructions Spec.Sequencer.
Import ListNotations.
Local Open Scope Z_scope.

(** A model that is neither running nor halted has met a hazard. *)
Record state := { fetching : fetcher; board : scoreboard; held : data; running : bool; halted : bool }.

(** Of what the engine held before, a start clears only the outcome. *)
Definition start (command : Z) (before : data) : state := {|
  fetching := fetch_from command;
  board := empty_scoreboard command;
  held := {| registers := registers before; cursor := cursor before; digit := digit before;
             inverting := inverting before; modulo_n := modulo_n before; hash := hash before;
             outcome := 0; outputs := outputs before |};
  running := true;
  halted := false;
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
