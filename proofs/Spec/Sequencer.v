(** Which instruction the sequencer issues in each cycle, and the hazards: the cases in which the
    pipelines would not do what Spec/Instructions.v says. Nothing in this file sees data. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Instructions.
Import ListNotations.
Local Open Scope Z_scope.

(** [paused] counts the cycles since the word at [address] was issued. *)
Record fetcher := { address : Z; paused : Z; called : bool; routine : Z; return_to : Z; reruns : Z }.

Definition fetch_from (command : Z) : fetcher :=
  {| address := 16 * command; paused := 0; called := false; routine := 0; return_to := 0; reruns := 0 |}.

(** [word] is the microcode's at the fetcher's address. *)
Definition issued (word : Z) (f : fetcher) : instruction := decode (if paused f =? 0 then word else 0).

Definition next_fetcher (word : Z) (f : fetcher) : fetcher :=
  let i := decode word in
  let leaves := paused f =? pause i in
  let calls := leaves && is [CALL] i in
  let ends := leaves && last i in
  let repeats := ends && negb (reruns f =? 0) in
  let target := bits 0 13 (256 * field_a i + field_b i) in
  let following := bits 0 13 (address f + 1) in {|
  address := if calls then target else if repeats then routine f else if ends then return_to f
             else if leaves then following else address f;
  paused := if leaves then 0 else paused f + 1;
  called := calls || called f;
  routine := if calls then target else routine f;
  return_to := if calls then following else return_to f;
  reruns := if calls then destination i else if repeats then reruns f - 1 else reruns f;
|}.

(** What was done since the start, and what is still under way. A wait counts down to zero. *)
Record scoreboard := {
  settling : Z;        (** a wait for what an aborted command left in the pipelines *)
  landing : list Z;    (** the registers that become readable in 1, 2, ..., 13 cycles *)
  written : Z;         (** one bit for each register *)
  given : Z;           (** one bit for each output *)
  multiplier_wait : Z;
  digit_wait : Z;
  hash_wait : Z;
  output_wait : Z;     (** a wait for the core to compare an output with the one that it repeats *)
  inverter_steps : Z;
  has_cursor : bool;
  has_digit : bool;
  has_window : bool;
  has_hash : bool;
}.

Definition no_register := 256.
Definition never_started := 4095.

(** Command 0 is where reset and abort go. Every other starts after a HALT. *)
Definition empty_scoreboard (command : Z) : scoreboard := {|
  settling := if command =? 0 then 13 else 0; landing := repeat no_register 13; written := 0; given := 0;
  multiplier_wait := 0; digit_wait := 0; hash_wait := 0; output_wait := 0; inverter_steps := never_started;
  has_cursor := false; has_digit := false; has_window := false; has_hash := false;
|}.

Definition latency (i : instruction) : Z := if multiplies i then 13 else if adds i then 5 else 1.
Definition delays : list Z := [1; 2; 3; 4; 5; 6; 7; 8; 9; 10; 11; 12; 13].

Definition next_scoreboard (i : instruction) (s : scoreboard) : scoreboard :=
  let wait (starts : bool) cycles left := if starts then cycles - 1 else Z.max 0 (left - 1) in
  let with_bit (sets : bool) place set := if sets then Z.lor set (Z.shiftl 1 place) else set in
  let land '(delay, register) := if writes i && (delay =? latency i) then destination i else register in {|
  settling := Z.max 0 (settling s - 1);
  landing := tl (map land (combine delays (landing s))) ++ [no_register];
  written := with_bit (writes i) (destination i) (written s);
  given := with_bit (is [OUTPUT] i) (bits 0 3 (field_b i)) (given s);
  multiplier_wait := wait (multiplies i) 4 (multiplier_wait s);
  digit_wait := wait (is [WINDOW; COMB] i) 3 (digit_wait s);
  hash_wait := if is [HASH_SET] i then 0 else wait (is [HASH_BLOCK] i) 67 (hash_wait s);
  output_wait := wait (is [OUTPUT] i) 2 (output_wait s);
  inverter_steps := if is [FP_INVERT; FN_INVERT] i then 0 else Z.min never_started (inverter_steps s + 1);
  has_cursor := is [CURSOR] i || has_cursor s;
  has_digit := is [WINDOW; COMB] i || has_digit s;
  has_window := is [WINDOW] i || has_window s && negb (is [COMB] i);
  has_hash := is [HASH_SET] i || has_hash s;
|}.

Definition reads_b (i : instruction) : bool := multiplies i || adds i || is [XOR; AND; HASH_BLOCK] i.
Definition reads_a (i : instruction) : bool :=
  reads_b i || is [CURSOR; WINDOW; COMB; FP_INVERT; FN_INVERT; OUTPUT; REQUIRE; HASH_SET] i.

Local Notation "condition ==> rule" := (if condition then rule else true) (at level 70).

(** No hazard: the instruction may be issued now. *)
Definition safe (i : instruction) (f : fetcher) (s : scoreboard) : bool :=
  let at_rest register := negb (existsb (Z.eqb register) (landing s)) in
  let readable register := (register <? 128) ==> (bits register 1 (written s) =? 1) && at_rest register in
  let port_free '(delay, register) := (delay =? latency i) ==> (register =? no_register) in
  forallb (fun rule => rule) [
    opcode i <=? HALT;
    negb (is [NOP] i) ==> (settling s =? 0);
    last i ==> called f;
    reads_a i ==> readable (field_a i);
    reads_b i ==> readable (field_b i);
    writes i ==> at_rest (destination i) && forallb port_free (combine delays (landing s));
    multiplies i ==> (multiplier_wait s =? 0);
    is [WINDOW; COMB] i ==> has_cursor s;
    is [GATHER; TABLE; FP_ADD_SIGNED] i ==> has_digit s && (digit_wait s =? 0);
    is [GATHER] i ==> has_window s && (field_a i + 16 <? 128)
                      && forallb (fun place => readable (field_a i + Z.of_nat place)) (seq 0 17);
    is [INVERSE] i ==> (inverter_steps s <? never_started);
    is [HASH_BLOCK; HASH_GET] i ==> has_hash s && (hash_wait s =? 0);
    (* An output may overwrite the first operand buffer, with a derived key. *)
    is [INPUT] i ==> (field_b i <? 8) && ((field_b i =? 0) ==> (given s =? 0));
    is [OUTPUT] i ==> (field_b i <? 7) && (bits (field_b i) 1 (given s) =? 0);
    (* Outputs 4 to 6 repeat outputs 0 to 2, and follow them. *)
    is [OUTPUT] i ==> (field_b i <? 3) || (4 <=? field_b i) && (bits (bits 0 2 (field_b i)) 1 (given s) =? 1);
    is [HALT] i ==> forallb (Z.eqb no_register) (landing s) && (hash_wait s =? 0) && (output_wait s =? 0)
  ].

(** One entry for each cycle before the HALT: the instruction, and the inverter's steps. [None] if
    there is a hazard, or no HALT within [limit] cycles. *)
Fixpoint trace (rom : Z -> Z) (limit : nat) (f : fetcher) (s : scoreboard)
  : option (list (instruction * Z) * scoreboard) :=
  match limit with
  | O => None
  | S limit =>
      let word := rom (address f) in
      let i := issued word f in
      if negb (safe i f s) then None
      else if is [HALT] i then Some ([], s)
      else match trace rom limit (next_fetcher word f) (next_scoreboard i s) with
           | Some (later, final) => Some ((i, inverter_steps s) :: later, final)
           | None => None
           end
  end.
