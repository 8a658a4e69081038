(** What each instruction of the sequencer does, as if it took no time. Spec/Sequencer.v says when
    that is true. The harness of equiv.sequencer is printed from these two files. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Sha256.
Import ListNotations.
Local Open Scope Z_scope.

Definition bits (low count x : Z) : Z := Z.land (Z.shiftr x low) (Z.ones count).

Record instruction := { opcode : Z; last : bool; pause : Z; destination : Z; field_a : Z; field_b : Z }.

Definition decode (word : Z) : instruction := {|
  opcode := bits 31 5 word; last := bits 30 1 word =? 1; pause := bits 23 7 word;
  destination := bits 16 7 word; field_a := bits 8 8 word; field_b := bits 0 8 word;
|}.

Definition NOP := 0.         Definition FP_MUL := 1.      Definition MUL_LOWER := 2.  Definition MUL_UPPER := 3.
Definition FP_ADD := 4.      Definition FP_SUB := 5.      Definition FN_ADD := 6.     Definition FN_SUB := 7.
Definition LESS := 8.        Definition FP_ADD_SIGNED := 9.  Definition XOR := 10.    Definition AND := 11.
Definition CURSOR := 12.     Definition WINDOW := 13.     Definition COMB := 14.      Definition GATHER := 15.
Definition TABLE := 16.      Definition FP_INVERT := 17.  Definition FN_INVERT := 18. Definition INVERSE := 19.
Definition INPUT := 20.      Definition OUTPUT := 21.     Definition REQUIRE := 22.   Definition HASH_SET := 23.
Definition HASH_BLOCK := 24. Definition HASH_GET := 25.   Definition CALL := 26.      Definition HALT := 27.

Definition is (opcodes : list Z) (i : instruction) : bool := existsb (Z.eqb (opcode i)) opcodes.

Definition multiplies := is [FP_MUL; MUL_LOWER; MUL_UPPER].
Definition adds := is [FP_ADD; FP_SUB; FN_ADD; FN_SUB; LESS; FP_ADD_SIGNED].
Definition writes (i : instruction) : bool :=
  multiplies i || adds i || is [XOR; AND; GATHER; TABLE; INVERSE; INPUT; HASH_GET] i.

(** The three memories, by address, and the three arithmetic units. *)
Record machine := {
  microcode : Z -> Z;
  table : Z -> Z;
  constants : Z -> Z;
  multiplier : forall (a b : Z) (raw upper : bool), Z;
  adder : forall (a b : Z) (subtract scalar compare : bool), Z;
  inverter : forall (x : Z) (scalar : bool) (steps : Z) (high : bool), Z;
}.

(** A digit is twice an index, plus one if it is negative. *)
Definition digit_of (negative : bool) (index : Z) : Z := 2 * index + Z.b2z negative.
Definition is_negative (digit : Z) : bool := bits 0 1 digit =? 1.
Definition index (digit : Z) : Z := Z.shiftr digit 1.

(** One of 26 windows of five bits, less 16. *)
Definition window_digit (number cursor : Z) : Z :=
  let window := bits (5 * bits 0 5 cursor) 5 (bits 0 130 number) in
  if window <? 16 then digit_of true (16 - window) else digit_of false (window - 16).

(** Eight bits, four apart, in one of four columns of one of eight blocks. The last is the sign. *)
Definition comb_digit (number cursor : Z) : Z :=
  let block := bits 0 3 cursor in
  let tooth i := bits (32 * block + 4 * i + bits 3 2 cursor) 1 number in
  let teeth := fold_right (fun i higher => tooth i + 2 * higher) 0 [0; 1; 2; 3; 4; 5; 6; 7] in
  if teeth <? 128 then digit_of true (128 * block + (127 - teeth)) else digit_of false (128 * block + (teeth - 128)).

Record data := {
  registers : Z -> Z;
  cursor : Z;
  digit : Z;
  inverting : Z;
  modulo_n : bool;
  hash : Z;
  outcome : Z;
  outputs : Z -> Z;
}.

(** Registers 128 to 255 hold the constants. *)
Definition source (m : machine) (d : data) (register : Z) : Z :=
  if register <? 128 then registers d register else bits 0 256 (constants m register).

(** [inputs] are the operand buffers and the slot's key; the inverter has made [steps] steps. *)
Definition result (m : machine) (inputs : Z -> Z) (steps : Z) (i : instruction) (d : data) : Z :=
  let a := source m d (field_a i) in
  let b := source m d (field_b i) in
  let second := bits 0 1 (field_b i) in
  bits 0 256 (
    if multiplies i then multiplier m a b (is [MUL_LOWER; MUL_UPPER] i) (is [MUL_UPPER] i)
    else if is [FP_ADD_SIGNED] i then adder m a b (is_negative (digit d)) false false
    else if adds i then adder m a b (is [FP_SUB; FN_SUB; LESS] i) (is [FN_ADD; FN_SUB] i) (is [LESS] i)
    else if is [XOR] i then Z.lxor a b
    else if is [AND] i then Z.land a b
    else if is [GATHER] i then source m d (field_a i + Z.min (index (digit d)) 16)
    else if is [TABLE] i then table m (1024 * second + index (digit d))
    else if is [INVERSE] i then inverter m (inverting d) (modulo_n d) steps (second =? 1)
    else if is [INPUT] i then inputs (field_b i)
    else hash d).

(** The first requirement that fails gives the outcome. *)
Definition require (code outcome condition : Z) : Z :=
  if (outcome =? 0) && (bits 0 1 condition =? 0) then code else outcome.

Definition perform (m : machine) (inputs : Z -> Z) (steps : Z) (i : instruction) (d : data) : data :=
  let a := source m d (field_a i) in
  let b := source m d (field_b i) in {|
  registers := fun r => if writes i && (r =? destination i) then result m inputs steps i d else registers d r;
  cursor := if is [CURSOR] i then a else cursor d;
  digit := if is [WINDOW] i then window_digit a (cursor d)
           else if is [COMB] i then comb_digit a (cursor d) else digit d;
  inverting := if is [FP_INVERT; FN_INVERT] i then a else inverting d;
  modulo_n := if is [FP_INVERT; FN_INVERT] i then is [FN_INVERT] i else modulo_n d;
  hash := if is [HASH_SET] i then a
          else if is [HASH_BLOCK] i then compress (hash d) (Z.shiftl a 256 + b) else hash d;
  outcome := if is [REQUIRE] i then require (field_b i) (outcome d) a else outcome d;
  outputs := fun j => if is [OUTPUT] i && (j =? field_b i) then a else outputs d j;
|}.
