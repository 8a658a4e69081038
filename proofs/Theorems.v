(** The headline theorems, for whichever curve is Chosen. Their vocabulary is in Spec/. FiatP, FiatN and
    Kernels are what the front end read from that curve's C in build/extracted, and the other three
    what Yosys read from its Verilog. Each curve's folder has its further theorems. *)
From Coq Require Import Bool String List ZArith Znumtheory.
From K1 Require Import Spec.Commands Spec.Contracts Spec.Curve Spec.Ecdsa Spec.Inverter.
From K1 Require Import Spec.Checked Spec.Cycle Spec.Held Spec.History Spec.Recovery Spec.Slots.
From K1 Require Import Spec.Numbers Spec.Sha256 Spec.StraightLine.
From K1 Require Chosen.Offered Field.Replacement Inverter.Correct Microcode.Core Microcode.Loading Primality.Moduli.
From K1 Require Spec.KnownAnswers Curve.Answers Curve.Order Curve.Schemes Microcode.Cycles Microcode.Handles Microcode.Wrapping.
From Extracted Require Import Kernels.
From Extracted Require FiatN FiatP MicrocodeRom RegisterRam TableRom.
Import ListNotations.
Local Open Scope Z_scope.

Definition k1core := assemble MicrocodeRom.rows TableRom.rows RegisterRam.rows
                              k1_multiplier k1_adder k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells.

(** On the sequencer's model, the ROM accepts exactly the keys from 1 to n - 1, and gives each one's
    public key. *)
Theorem ecdsa_keys : forall x : operands,
  answers k1core LOAD_KEY x (if is_scalar (x KEY) then Ok [] else Refused BAD_KEY)
  /\ (is_scalar (x SLOT_KEY) = true ->
      exists Qx Qy, public_key (x SLOT_KEY) = Affine Qx Qy /\ answers k1core PUBLIC_KEY x (Ok [Qx; Qy])).
Proof. exact Core.keys. Qed.

(** On the core's model, after a reset and any commands, whether refused, aborted or completed, every
    loaded slot holds a key from 1 to n - 1. So a command that uses a key runs only on such a one. *)
Theorem ecdsa_slots : forall history : list event,
  exists slots, slots_after k1core history = Some slots
    /\ (forall number, loaded (slots number) = true -> is_scalar (key (slots number)) = true)
    /\ forall next, let c := requested next in let s := slots (named c) in
       uses_key (code c) = true -> refusal_of next slots = 0 ->
       exists x : operands, Commands.operand x = inputs_of next s /\ is_scalar (x SLOT_KEY) = true.
Proof. exact (Loading.slots_hold_scalars k1core (fun x => proj1 (Core.keys x)) Offered.all_end). Qed.

(** On the sequencer's model, for every key, digest and entropy, the ROM gives the signature of SEC 1
    and RFC 6979, with its recovery id, and with a low s if the curve has that rule. Where they would
    draw a second nonce, it refuses. *)
Theorem ecdsa_sign : forall x : operands, is_scalar (x SLOT_KEY) = true ->
  answers k1core SIGN x (signature_answer (sign (x SLOT_KEY) (x DIGEST) []))
  /\ answers k1core SIGN_WITH_ENTROPY x (signature_answer (sign (x SLOT_KEY) (x DIGEST) (digits 8 32 (x ENTROPY)))).
Proof. exact Core.signatures. Qed.

(** On the sequencer's model, for every key, digest and entropy, the recovery of SEC 1 takes the r, s
    and recovery id that the ROM returns to the signer's public key. *)
Theorem ecdsa_recovery : forall command (x : operands) r s id,
  is_among [SIGN; SIGN_WITH_ENTROPY] command = true -> is_scalar (x SLOT_KEY) = true ->
  answers k1core command x (Ok [r; s; id]) ->
  recover (x DIGEST) r s id = Some (public_key (x SLOT_KEY)).
Proof. exact Core.recovery. Qed.

(** On the core's model, whatever the engine holds, a checked signature is confirmed, even if it is
    refused, and so never ends in FAULT. Its outcome and results are those of an unchecked one. *)
Theorem ecdsa_checked : forall x : operands,
  confirms k1core SIGN x (signature_answer (sign (x SLOT_KEY) (x DIGEST) []))
  /\ confirms k1core SIGN_WITH_ENTROPY x (signature_answer (sign (x SLOT_KEY) (x DIGEST) (digits 8 32 (x ENTROPY)))).
Proof. exact Core.checked_signatures. Qed.

(** On the core's model, whatever the engine holds, a checked key's public key is confirmed, and so is its
    ECDH with any point. The outcome and results are those of an unchecked key. *)
Theorem ecdsa_checked_keys : forall x : operands,
  (forall Qx Qy, public_key (x SLOT_KEY) = Affine Qx Qy -> confirms k1core PUBLIC_KEY x (Ok [Qx; Qy]))
  /\ (is_scalar (x SLOT_KEY) = true -> confirms k1core EXCHANGE x (secret_answer (exchange (x SLOT_KEY) (peer x)))).
Proof. exact (fun x => conj (Core.checked_public_key x) (Core.checked_exchanges x)). Qed.

(** On the sequencer's model, for any five 256-bit numbers as point, digest and signature, the ROM gives
    the verdict of SEC 1, and names a bad point as such. *)
Theorem ecdsa_verify : forall x : operands,
  let valid := verify (peer x) (x DIGEST) (x SIGNATURE_R) (x SIGNATURE_S) in
  answers k1core VERIFY x (verdict (peer x) valid)
  /\ answers k1core VERIFY_LOW_S x (verdict (peer x) (valid && (x SIGNATURE_S <=? n / 2))).
Proof. exact Core.verifies. Qed.

(** On the sequencer's model, VERIFY accepts whatever ECDSA's signing commands return, and so does
    VERIFY_LOW_S if the curve has that rule. *)
Theorem ecdsa_round_trip : forall d extra signed (x : operands), is_scalar d = true ->
  sign d (x DIGEST) extra = Some signed -> peer x = public_key d -> x SIGNATURE_R = r signed -> x SIGNATURE_S = s signed ->
  answers k1core VERIFY x (Ok []) /\ (low_s = true -> answers k1core VERIFY_LOW_S x (Ok [])).
Proof. exact Core.round_trip. Qed.

(** On the sequencer's model, for every key and any two 256-bit numbers as the peer's point, the ROM
    gives the shared secret of SEC 1, or refuses a point that is not on the curve. *)
Theorem ecdh : forall x : operands, is_scalar (x SLOT_KEY) = true ->
  answers k1core EXCHANGE x (secret_answer (exchange (x SLOT_KEY) (peer x))).
Proof. exact Core.exchanges. Qed.

(** On the sequencer's model, for any root, terms and operand, the ROM wraps that operand, or the key that
    it derives from it if the terms say so. It refuses a key that is out of range. *)
Theorem held_make : forall x : operands,
  answers k1core MAKE_HANDLE x (handle_answer (make_handle (x SLOT_KEY) (x DIGEST) (x KEY))).
Proof. exact Handles.makes. Qed.

(** On the sequencer's model, for any root, terms, tag and body, the ROM unwraps the key, or refuses the
    handle if its tag is wrong or its key is out of range. *)
Theorem held_open : forall x : operands,
  answers k1core OPEN_HANDLE x (opened_answer (unwrap (x SLOT_KEY) (x DIGEST) (Wrapped (x SIGNATURE_R) (x SIGNATURE_S)))).
Proof. exact Handles.unwraps. Qed.

(** On the core's model, whatever the engine holds, the making and the opening of a handle under a checked
    root are confirmed, even if they are refused. They end as under an unchecked one. *)
Theorem held_checked : forall x : operands,
  confirms k1core MAKE_HANDLE x (handle_answer (make_handle (x SLOT_KEY) (x DIGEST) (x KEY)))
  /\ confirms k1core OPEN_HANDLE x (opened_answer (unwrap (x SLOT_KEY) (x DIGEST) (Wrapped (x SIGNATURE_R) (x SIGNATURE_S)))).
Proof. exact (fun x => conj (Handles.checked_makes x) (Handles.checked_unwraps x)). Qed.

(** In the specification, a handle opens to a key exactly if that key is in range, and wrapping it under
    the same root and terms gives that very handle. *)
Theorem held_round_trip : forall root terms w d, unwrap root terms w = Some d <-> is_scalar d = true /\ wrap root terms d = w.
Proof. exact Wrapping.unwraps_exactly. Qed.

(** On the core's model, each permission of an opened key is a set bit of the terms under which the
    microcode has checked its tag. *)
Theorem held_permissions : forall e staged root s, opens (code (requested e)) = true ->
  let child := slot_after (requested e) 0 staged root (targeted (requested e)) s in
  Forall (fun '(flag, bit) => flag child = true -> Z.testbit (inputs_of e root DIGEST) bit = true)
         [(may_sign, 0); (may_exchange, 1); (may_schnorr, 2); (may_tweak, 3)].
Proof. exact Wrapping.permissions_are_bound. Qed.

(** The specification of SP 800-108 gives OpenSSL's answer. *)
Theorem held_known_answer : number 8 (kdf (KnownAnswers.counting 32) "k1c key" (KnownAnswers.counting 52)) = KnownAnswers.of_kbkdf.
Proof. exact Wrapping.kdf_known. Qed.

(** On the sequencer's model, what follows a reset or an abort zeroes every register. *)
Theorem ecdsa_wipe : forall x : operands, answers k1core WIPE x (Ok []).
Proof. exact Core.wipes. Qed.

(** For any machine, a command gives an answer exactly if, stepped from its start as the hardware's proof
    steps it, the model halts with that answer, all its outputs given and its registers wiped. *)
Theorem spec_stepping : forall m command (x : operands) expected, answers m command x expected <->
  forall before, let after := step_while_running m x (Z.to_nat 30000) (start command before) in
    halted after = true /\ Sequencer.given (board after) = Z.ones (Z.of_nat (result_count command))
    /\ reports command (held after) expected
    /\ forall r, 0 <= r < 128 -> command = WIPE \/ Instructions.bits r 1 (Sequencer.written (board after)) = 1 ->
       Instructions.registers (held after) r = 0.
Proof. exact Cycles.answers_by_steps. Qed.

(** For any machine, the run of which the theorems on slots and checked signatures speak is that stepping. *)
Theorem spec_stepping_once : forall m command x before, run_once m command x before =
  let after := step_while_running m x (Z.to_nat 30000) (start command before) in
  if halted after then Some (ending_of after) else None.
Proof. exact Cycles.runs_by_steps. Qed.

(** p and n are prime. *)
Theorem primes : prime p /\ prime n.
Proof. exact (conj Moduli.p_is_prime Moduli.n_is_prime). Qed.

(** R_inverse, in which Montgomery's product is stated, inverts 2^256 modulo p and modulo n. *)
Theorem radix : R * R_inverse p mod p = 1 /\ R * R_inverse n mod n = 1.
Proof. exact Replacement.radix_inverts. Qed.

(** Fiat-Crypto's C gives the exact, reduced result for all operands below p. *)
Theorem fiat_p :
  binary FiatP.layout FiatP.add p (fun a b => (a + b) mod p)
  /\ binary FiatP.layout FiatP.sub p (fun a b => (a - b) mod p)
  /\ binary FiatP.layout FiatP.mul p (fun a b => a * b * R_inverse p mod p)
  /\ unary FiatP.layout FiatP.square p (fun a => a * a * R_inverse p mod p)
  /\ unary FiatP.layout FiatP.opp p (fun a => (0 - a) mod p)
  /\ unary FiatP.layout FiatP.to_montgomery p (fun a => a * R mod p)
  /\ unary FiatP.layout FiatP.from_montgomery p (fun a => a * R_inverse p mod p).
Proof. exact FiatPCorrect.all_correct. Qed.

(** Fiat-Crypto's C gives the exact, reduced result for all operands below n. *)
Theorem fiat_n :
  binary FiatN.layout FiatN.add n (fun a b => (a + b) mod n)
  /\ binary FiatN.layout FiatN.sub n (fun a b => (a - b) mod n)
  /\ binary FiatN.layout FiatN.mul n (fun a b => a * b * R_inverse n mod n)
  /\ unary FiatN.layout FiatN.square n (fun a => a * a * R_inverse n mod n)
  /\ unary FiatN.layout FiatN.opp n (fun a => (0 - a) mod n)
  /\ unary FiatN.layout FiatN.to_montgomery n (fun a => a * R mod n)
  /\ unary FiatN.layout FiatN.from_montgomery n (fun a => a * R_inverse n mod n).
Proof. exact FiatNCorrect.all_correct. Qed.

(** The multiplier's C gives the product modulo p, or both halves of the integer product, of any two
    256-bit numbers. *)
Theorem multiplier :
  binary whole k1_fp_mul R (fun a b => a * b mod p)
  /\ (forall a b, 0 <= a < R -> 0 <= b < R -> run k1_mul_wide [a; b] = [a * b mod R; a * b / R]).
Proof. exact (conj MultiplierCorrect.fp_mul_correct MultiplierCorrect.mul_wide_correct). Qed.

(** The adder's C adds and subtracts reduced operands modulo p and n, reduces any 256-bit number when
    it adds zero, and compares any two. *)
Theorem adder :
  binary whole k1_fp_add p (fun a b => (a + b) mod p)
  /\ binary whole k1_fp_sub p (fun a b => (a - b) mod p)
  /\ binary whole k1_fn_add n (fun a b => (a + b) mod n)
  /\ binary whole k1_fn_sub n (fun a b => (a - b) mod n)
  /\ (forall a, 0 <= a < R -> computes whole k1_fp_add [a; 0] (a mod p))
  /\ (forall a, 0 <= a < R -> computes whole k1_fn_add [a; 0] (a mod n))
  /\ binary whole k1_less R (fun a b => if a <? b then R - 1 else 0).
Proof. exact AdderCorrect.all_correct. Qed.

(** The scalar product that the microcode composes from those units is Montgomery's, modulo n. *)
Theorem scalar_product : binary whole k1_fn_mul n (fun a b => a * b * R_inverse n mod n).
Proof. exact ScalarProduct.fn_mul_correct. Qed.

(** After 420 steps, and up to 2,000, the inverter's C steadily shows the inverse of any number below p
    or n, or zero for zero. *)
Theorem inverter :
  inverts k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells 0 p
  /\ inverts k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells 1 n.
Proof. exact Correct.both_moduli. Qed.

(** Modulo p, each kernel gives the same field element as the Fiat-Crypto function that it replaces.
    The kernels hold plain residues, and Fiat-Crypto their Montgomery forms. *)
Theorem kernels_replace_fiat_p :
  replaces p (montgomery p) k1_fp_add FiatP.layout FiatP.add
  /\ replaces p (montgomery p) k1_fp_sub FiatP.layout FiatP.sub
  /\ replaces p (montgomery p) k1_fp_mul FiatP.layout FiatP.mul.
Proof. exact Replacement.all_modulo_p. Qed.

(** Modulo n, each kernel gives the very number that the Fiat-Crypto function it replaces gives. *)
Theorem kernels_replace_fiat_n :
  replaces n (fun a => a) k1_fn_add FiatN.layout FiatN.add
  /\ replaces n (fun a => a) k1_fn_sub FiatN.layout FiatN.sub
  /\ replaces n (fun a => a) k1_fn_mul FiatN.layout FiatN.mul.
Proof. exact Replacement.all_modulo_n. Qed.

(** The specification of SHA-256, HMAC, RFC 6979, ECDSA and ECDH gives other implementations' answers. *)
Theorem spec_known_answers : KnownAnswers.hold.
Proof. exact Answers.all_known. Qed.

(** The curve's points are the multiples of G, and each but infinity has order n. *)
Theorem spec_group :
  (forall P, on_curve P = true <-> exists k, 0 <= k < n /\ P = times k G)
  /\ (forall P k, on_curve P = true -> P <> Infinity -> 0 <= k -> times k P = Infinity <-> k mod n = 0).
Proof. exact (conj Order.curve_is_cyclic Order.every_order_is_n). Qed.

(** In the specification, whatever the nonce, verification accepts a signature, and its s is low if
    the curve has that rule. *)
Theorem spec_signatures_verify : forall d z k signature,
  is_scalar d = true -> sign_with_nonce d z k = Some signature ->
  verify (public_key d) z (r signature) (s signature) = true /\ (low_s = true -> s signature <= n / 2).
Proof. exact Schemes.signatures_verify. Qed.

(** In the specification, both sides of an exchange get a secret, and the same one. *)
Theorem spec_exchanges_agree : forall d e, is_scalar d = true -> is_scalar e = true ->
  exists secret, exchange d (public_key e) = Some secret /\ exchange e (public_key d) = Some secret.
Proof. exact Schemes.exchanges_agree. Qed.
