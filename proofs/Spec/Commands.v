(** What it means that a command of the core gives an answer. *)
From Coq Require Import Bool List ZArith.
From K1 Require Export Spec.Codes.
From K1 Require Import Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers Spec.Sequencer Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

(** A memory's words come in rows of 64. *)
Definition memory (rows : list (list Z)) (address : Z) : Z :=
  nth (Z.to_nat (address mod 64)) (nth (Z.to_nat (address / 64)) rows []) 0.

(** The machine that has these memories, and whose units are these C functions. *)
Definition assemble (microcode table registers : list (list Z))
                    (multiplier adder start step read : function) (cells : list nat) : machine := {|
  microcode := memory microcode; table := memory table; constants := memory registers;
  multiplier a b raw upper := nth 0 (run multiplier [a; b; Z.b2z raw; Z.b2z upper]) 0;
  adder a b subtract scalar compare := nth 0 (run adder [a; b; Z.b2z subtract; Z.b2z scalar; Z.b2z compare]) 0;
  inverter x scalar steps high :=
    let state := Nat.iter (Z.to_nat steps) (run step) (run start [x; Z.b2z scalar]) in
    nth (Nat.b2n high) (run read (map (fun cell => nth cell state 0) cells)) 0;
|}.

(** The microcode's inputs are the operand buffers, and the key in the command's slot. *)
Definition SLOT_KEY := 7.
Definition operands : Set := {inputs : Z -> Z | forall name, 0 <= inputs name < R}.
Definition operand (x : operands) : Z -> Z := proj1_sig x.
Coercion operand : operands >-> Funclass.
Definition peer (x : operands) : point := Affine (x POINT_X) (x POINT_Y).

Inductive answer := Ok (results : list Z) | Refused (code : Z).

Definition reports (command : Z) (after : data) (expected : answer) : Prop :=
  match expected with
  | Ok results => outcome after = 0 /\ map (fun j => outputs after (Z.of_nat j)) (seq 0 (result_count command)) = results
  | Refused code => outcome after = code
  end.

(** The command reaches its HALT with no hazard, by a [trace] that sees no operand, and so in a fixed
    number of cycles. It gives each of its outputs, even if it refuses. Whatever the engine held before,
    it then reports the answer, and every register that it wrote is zero again. *)
Definition answers (m : machine) (command : Z) (x : operands) (expected : answer) : Prop :=
  exists program final,
    trace (microcode m) (Z.to_nat 30000) (fetch_from command) (empty_scoreboard command) = Some (program, final)
    /\ given final = Z.ones (Z.of_nat (result_count command))
    /\ forall before, outcome before = 0 ->
       let after := fold_left (fun d '(i, steps) => perform m x steps i d) program before in
       reports command after expected
       /\ forall r, 0 <= r < 128 -> command = WIPE \/ bits r 1 (written final) = 1 -> registers after r = 0.

Definition signature_answer (signed : option signature) : answer :=
  match signed with Some (Signature r s recovery_id) => Ok [r; s; recovery_id] | None => Refused BAD_NONCE end.

Definition verdict (Q : point) (valid : bool) : answer :=
  if valid then Ok [] else Refused (if is_public_key Q then NOT_VALID else BAD_POINT).

Definition secret_answer (secret : option Z) : answer := match secret with Some x => Ok [x] | None => Refused BAD_POINT end.
