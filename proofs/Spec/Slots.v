(** The key slots: which commands the core refuses, and what a command leaves in a slot. Every
    definition keeps to what formal/sequencer/translator.py can turn into Verilog. *)
From Coq Require Import Bool ZArith.
From K1 Require Import Spec.Codes.
Local Open Scope Z_scope.

(** The fields of the COMMAND register. *)
Record request := {
  code : Z; slot_number : Z; asks_sign : bool; asks_exchange : bool; asks_checked : bool;
}.

Record slot := { key : Z; loaded : bool; may_sign : bool; may_exchange : bool; checked : bool }.

Definition empty_slot : slot :=
  {| key := 0; loaded := false; may_sign := false; may_exchange := false; checked := false |}.

Definition slot_count := 4.

(** The slot that the core looks at, even if the number is too large. *)
Definition named (c : request) : Z := slot_number c mod slot_count.

Definition signs (command : Z) : bool := (command =? SIGN) || (command =? SIGN_WITH_ENTROPY).
Definition uses_key (command : Z) : bool :=
  signs command || (command =? EXCHANGE) || (command =? PUBLIC_KEY).

(** Why a command may not run, or 0. [s] is the named slot. *)
Definition refusal (c : request) (s : slot) (key_is_whole : bool) : Z :=
  let loads := code c =? LOAD_KEY in
  if (code c =? VERIFY) || (code c =? VERIFY_LOW_S) then 0
  else if negb (uses_key (code c) || loads || (code c =? ERASE_KEY)) then UNKNOWN_COMMAND
  else if slot_count <=? slot_number c then UNKNOWN_SLOT
  else if loads && loaded s then SLOT_IN_USE
  else if loads && negb key_is_whole then KEY_INCOMPLETE
  else if uses_key (code c) && negb (loaded s) then SLOT_EMPTY
  else if signs (code c) && negb (may_sign s) then NOT_PERMITTED
  else if (code c =? EXCHANGE) && negb (may_exchange s) then NOT_PERMITTED
  else 0.

(** Slot [number], which was [s], once a command has ended with [staged] in the KEY buffer. *)
Definition slot_after (c : request) (outcome staged number : Z) (s : slot) : slot :=
  let loads := code c =? LOAD_KEY in
  let changes := (outcome =? 0) && (loads || (code c =? ERASE_KEY)) && (named c =? number) in {|
  key := if changes then (if loads then staged else 0) else key s;
  loaded := if changes then loads else loaded s;
  may_sign := if changes then loads && asks_sign c else may_sign s;
  may_exchange := if changes then loads && asks_exchange c else may_exchange s;
  checked := if changes then loads && asks_checked c else checked s;
|}.
