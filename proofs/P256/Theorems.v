(** The headline theorems that only P-256 has. Its n is far enough below 2^256 that one first nonce in
    2^32 is out of range. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Checked Spec.Commands Spec.Ecdsa Spec.History Spec.Numbers Spec.Recovery Spec.Sha256 Theorems.
From K1 Require Chosen.Offered Spec.Chosen.Examples.
Import ListNotations.
Local Open Scope Z_scope.

(** On the sequencer's model, for every key, digest and entropy, the ROM's commands for another try give
    the signature of SEC 1 with the second nonce of RFC 6979. Where they would draw a third, it refuses. *)
Theorem ecdsa_sign_again : forall (with_entropy : bool) (x : operands), is_scalar (x SLOT_KEY) = true ->
  answers k1core (if with_entropy then SIGN_AGAIN_WITH_ENTROPY else SIGN_AGAIN) x
    (signature_answer (sign_again (x SLOT_KEY) (x DIGEST) (if with_entropy then digits 8 32 (x ENTROPY) else []))).
Proof. exact Offered.signs_again. Qed.

(** On the core's model, whatever the engine holds, a checked signature with the second nonce is
    confirmed, even if it is refused, and so never ends in FAULT. It ends as an unchecked one does. *)
Theorem ecdsa_checked_again : forall (with_entropy : bool) (x : operands),
  confirms k1core (if with_entropy then SIGN_AGAIN_WITH_ENTROPY else SIGN_AGAIN) x
    (signature_answer (sign_again (x SLOT_KEY) (x DIGEST) (if with_entropy then digits 8 32 (x ENTROPY) else []))).
Proof. exact Offered.checked_again. Qed.

(** In the specification, whatever the nonce, the recovery of SEC 1 takes a signature to the signer's public key. *)
Theorem spec_signatures_recover : forall d z k signed, is_scalar d = true -> sign_with_nonce d z k = Some signed ->
  recover z (r signed) (s signed) (recovery_id signed) = Some (public_key d).
Proof. exact Offered.any_nonce_recovers. Qed.

(** The specification's second nonce is the one that libsecp256k1 draws. *)
Theorem spec_second_nonce : candidate true Examples.d 1 [] = Examples.second_nonce.
Proof. vm_cast_no_check (eq_refl Examples.second_nonce). Qed.
