(** The headline theorems that only secp256k1 has. Hls is what the front end read from the HLS kernel. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Chosen.Bip340 Spec.Chosen.Endomorphism Spec.Chosen.FieldKernel.
From K1 Require Import Spec.Checked Spec.Commands Spec.Curve Spec.Ecdsa Spec.History Spec.Numbers Spec.Sha256 Spec.Slots.
From K1 Require Import Spec.StraightLine Theorems.
From K1 Require Chosen.Offered Chosen.HlsCorrect Chosen.Rotation Chosen.Schnorr Chosen.SchnorrAnswers Spec.Chosen.Examples.
From Extracted Require Hls.
Import ListNotations.
Local Open Scope Z_scope.

(** On the sequencer's model, for every key, message of 32 bytes and auxiliary randomness, the ROM gives
    the signature of BIP-340. Where that fails, on a nonce of zero, it refuses. *)
Theorem bip340_sign : forall x : operands, is_scalar (x SLOT_KEY) = true ->
  answers k1core SIGN_SCHNORR x
    (schnorr_answer (schnorr_sign (x SLOT_KEY) (digits 8 32 (x DIGEST)) (digits 8 32 (x ENTROPY)))).
Proof. exact Offered.signs_schnorr. Qed.

(** On the core's model, whatever the engine holds, a checked Schnorr signature is confirmed, even if it
    is refused, and so never ends in FAULT. Its outcome and results are those of an unchecked one. *)
Theorem bip340_checked : forall x : operands,
  confirms k1core SIGN_SCHNORR x
    (schnorr_answer (schnorr_sign (x SLOT_KEY) (digits 8 32 (x DIGEST)) (digits 8 32 (x ENTROPY)))).
Proof. exact Offered.checked_schnorr. Qed.

(** On the sequencer's model, for any four 256-bit numbers as public key, message and signature, the ROM
    gives the verdict of BIP-340, and names a public key that is no point's x as such. *)
Theorem bip340_verify : forall x : operands,
  let valid := schnorr_verify (x POINT_X) (digits 8 32 (x DIGEST)) (x SIGNATURE_R) (x SIGNATURE_S) in
  answers k1core VERIFY_SCHNORR x (schnorr_verdict (x POINT_X) valid).
Proof. exact Offered.verifies_schnorr. Qed.

(** On the sequencer's model, the ROM accepts every signature of BIP-340 under its signer's public key. *)
Theorem bip340_round_trip : forall secret aux (x : operands),
  schnorr_sign secret (digits 8 32 (x DIGEST)) aux = Some (x SIGNATURE_R, x SIGNATURE_S) ->
  option_map snd (with_even_y secret) = Some (x POINT_X) -> answers k1core VERIFY_SCHNORR x (Ok []).
Proof. exact Offered.schnorr_round_trip. Qed.

(** On the sequencer's model, for every key and any 256-bit tweak, the ROM derives the key of BIP-32 or of
    BIP-341. It refuses a tweak of n or more, and one that would give zero. *)
Theorem bip340_tweak : forall x : operands, is_scalar (x SLOT_KEY) = true ->
  answers k1core TWEAK x (key_answer (tweaked false (x SLOT_KEY) (x DIGEST)))
  /\ answers k1core TWEAK_X_ONLY x (key_answer (tweaked true (x SLOT_KEY) (x DIGEST))).
Proof. exact Offered.tweaks. Qed.

(** On the core's model, whatever the engine holds, the key that is derived from a checked key is
    confirmed, even if it is refused. The outcome and the key are those of an unchecked parent. *)
Theorem bip340_checked_tweak : forall x : operands,
  confirms k1core TWEAK x (key_answer (tweaked false (x SLOT_KEY) (x DIGEST)))
  /\ confirms k1core TWEAK_X_ONLY x (key_answer (tweaked true (x SLOT_KEY) (x DIGEST))).
Proof. exact Offered.checked_tweaks. Qed.

(** On the core's model, a derived key has no permission that its parent lacks, and is checked if its
    parent is. *)
Theorem bip340_inheritance : forall c staged parent s, derives (code c) = true ->
  let child := slot_after c 0 staged parent (targeted c) s in
  Forall (fun flag : slot -> bool => flag child = true -> flag parent = true) [may_sign; may_exchange; may_schnorr; may_tweak]
  /\ (checked parent = true -> checked child = true).
Proof. exact Offered.inherits. Qed.

(** In the specification, a derived key's public key is its parent's plus the tweak times G. For an x-only
    tweak, the parent's is first lifted from its x. *)
Theorem bip340_public_derivation : forall (x_only : bool) secret tweak child,
  0 <= tweak -> tweaked x_only secret tweak = Some child ->
  is_scalar child = true /\ exists x y, public_key secret = Affine x y /\ exists P,
    (if x_only then lift_x x = Some P else P = Affine x y) /\ public_key child = add P (times tweak G).
Proof. exact Schnorr.tweak_is_public. Qed.

(** The specification of BIP-340 and of the tweak gives libsecp256k1's answers. *)
Theorem bip340_known_answers :
  schnorr_sign Examples.d (digits 8 32 Examples.z) Examples.entropy = Some Examples.schnorr_signed
  /\ tweaked true Examples.d Examples.tweak = Some Examples.child.
Proof. exact (conj SchnorrAnswers.schnorr_known SchnorrAnswers.child_known). Qed.

(** For every operation code and all 256-bit operands, the HLS kernel's C gives the reduced product,
    square, sum or difference modulo p, or else zero and the status that names the error. *)
Theorem hls_kernel : forall operation a b, 0 <= operation < 2 ^ 32 -> 0 <= a < R -> 0 <= b < R ->
  run Hls.k1_field (operation :: limbs words a ++ limbs words b) = field_answer operation a b.
Proof. exact HlsCorrect.kernel_correct. Qed.

(** Multiplying any point by lambda multiplies its x by beta. *)
Theorem spec_endomorphism : forall x y, on_curve (Affine x y) = true ->
  times lambda (Affine x y) = Affine (beta * x mod p) y.
Proof. exact Rotation.lambda_times. Qed.
