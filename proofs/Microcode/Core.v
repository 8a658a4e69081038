(** The memories follow the reference programs, and those compute the specification. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Curve.Schemes Microcode.Keys Microcode.Operations Microcode.Schedule Microcode.Signing Microcode.Table.
From K1 Require Import Microcode.Verifying Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Secp256k1 Spec.Sha256.
From K1 Require Import Curve.Recovering Microcode.Loading Microcode.Repeating Microcode.Runs.
From K1 Require Import Spec.Checked Spec.History Spec.Recovery Spec.Slots.
From K1 Require Microcode.RomChecked Microcode.TableChecked Microcode.Units.
From Extracted Require Import Kernels.
From Extracted Require MicrocodeRom RegisterRam TableRom.
Import ListNotations.
Local Open Scope Z_scope.

Definition core := assemble MicrocodeRom.rows TableRom.rows RegisterRam.rows
                            k1_multiplier k1_adder k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells.

Lemma table_is_right : table_correct (table core).
Proof. exact (check_table_sound _ TableChecked.every_point). Qed.

Lemma by_reference command reference : RomChecked.follows command reference = true -> forall (x : operands) expected,
  (forall B (V : faithful B core x), describes (reference B) expected) -> answers core command x expected.
Proof.
  unfold core. generalize MicrocodeRom.rows TableRom.rows RegisterRam.rows. intros rom table registers Checked x expected.
  apply check_sound; [apply Units.kernels_correct|exact Checked].
Qed.

Lemma wipes (x : operands) : answers core WIPE x (Ok []).
Proof. exact (by_reference _ _ RomChecked.wipe x _ (fun B V => wipe_correct x)). Qed.

Lemma keys (x : operands) :
  answers core LOAD_KEY x (if is_scalar (x KEY) then Ok [] else Refused BAD_KEY)
  /\ (is_scalar (x SLOT_KEY) = true -> exists Qx Qy, public_key (x SLOT_KEY) = Affine Qx Qy /\ answers core PUBLIC_KEY x (Ok [Qx; Qy])).
Proof.
  split; [exact (by_reference _ _ RomChecked.load_key x _ (fun B V => load_key_correct x))|]. intros Key.
  destruct (public_key_finite _ Key) as (Qx & Qy & Q). exists Qx, Qy. split; [exact Q|].
  exact (by_reference _ _ RomChecked.public_key x _ (fun B V => public_key_correct x Qx Qy table_is_right Key Q)).
Qed.

Lemma signatures (x : operands) : is_scalar (x SLOT_KEY) = true ->
  answers core SIGN x (signature_answer (sign (x SLOT_KEY) (x DIGEST) []))
  /\ answers core SIGN_WITH_ENTROPY x (signature_answer (sign (x SLOT_KEY) (x DIGEST) (digits 8 32 (x ENTROPY)))).
Proof.
  intros Key. split.
  - exact (by_reference _ _ RomChecked.sign x _ (fun B V => sign_correct x table_is_right false Key)).
  - exact (by_reference _ _ RomChecked.sign_with_entropy x _ (fun B V => sign_correct x table_is_right true Key)).
Qed.

Lemma verifies (x : operands) : let valid := verify (peer x) (x DIGEST) (x SIGNATURE_R) (x SIGNATURE_S) in
  answers core VERIFY x (verdict (peer x) valid)
  /\ answers core VERIFY_LOW_S x (verdict (peer x) (valid && (x SIGNATURE_S <=? n / 2))).
Proof.
  intros valid. split.
  - rewrite <- (andb_true_r valid). exact (by_reference _ _ RomChecked.verify x _ (fun B V => verify_correct x table_is_right false)).
  - exact (by_reference _ _ RomChecked.verify_low_s x _ (fun B V => verify_correct x table_is_right true)).
Qed.

Lemma round_trip d extra signed (x : operands) : is_scalar d = true ->
  sign d (x DIGEST) extra = Some signed -> peer x = public_key d -> x SIGNATURE_R = r signed -> x SIGNATURE_S = s signed ->
  answers core VERIFY x (Ok []) /\ answers core VERIFY_LOW_S x (Ok []).
Proof.
  intros Key Signed Q Hr Hs. destruct (sign_verifies _ _ _ _ Key Signed) as [Valid Low%Z.leb_le].
  clear Signed. rewrite <- Q, <- Hr, <- Hs in Valid. rewrite <- Hs in Low. generalize (verifies x). rewrite Valid, Low. exact (fun both => both).
Qed.

Lemma exchanges (x : operands) : is_scalar (x SLOT_KEY) = true ->
  answers core EXCHANGE x (secret_answer (exchange (x SLOT_KEY) (peer x))).
Proof. intros Key. exact (by_reference _ _ RomChecked.exchange x _ (fun B V => exchange_correct x Key)). Qed.

Lemma every_command_answers command (x : operands) : has_microcode command = true ->
  (uses_key command = true -> is_scalar (x SLOT_KEY) = true) ->
  exists expected, answers core command x expected.
Proof.
  unfold has_microcode. unfold uses_key at 1. unfold signs. rewrite !orb_true_iff, !Z.eqb_eq.
  intros [[[-> | ->]|[[[-> | ->]| ->]| ->]]| ->] Key.
  - exact (ex_intro _ _ (proj1 (verifies x))).
  - exact (ex_intro _ _ (proj2 (verifies x))).
  - exact (ex_intro _ _ (proj1 (signatures x (Key eq_refl)))).
  - exact (ex_intro _ _ (proj2 (signatures x (Key eq_refl)))).
  - exact (ex_intro _ _ (exchanges x (Key eq_refl))).
  - destruct (proj2 (keys x) (Key eq_refl)) as (Qx & Qy & _ & Answer). exact (ex_intro _ _ Answer).
  - exact (ex_intro _ _ (proj1 (keys x))).
Qed.

Definition valid_slots := slots_hold_scalars core (fun x => proj1 (keys x)) every_command_answers.

Lemma either_signature command (x : operands) : signs command = true -> is_scalar (x SLOT_KEY) = true ->
  let extra := if command =? SIGN then [] else digits 8 32 (x ENTROPY) in
  answers core command x (signature_answer (sign (x SLOT_KEY) (x DIGEST) extra)).
Proof.
  intros [-> | ->]%signs_cases [Plain WithEntropy]%signatures.
  - change (SIGN =? SIGN) with true. exact Plain.
  - change (SIGN_WITH_ENTROPY =? SIGN) with false. exact WithEntropy.
Qed.

Lemma recovery command (x : operands) r s id : signs command = true -> is_scalar (x SLOT_KEY) = true ->
  answers core command x (Ok [r; s; id]) -> recover (x DIGEST) r s id = Some (public_key (x SLOT_KEY)).
Proof.
  intros Signs Key. generalize (either_signature command x Signs Key).
  generalize (if command =? SIGN then [] else digits 8 32 (x ENTROPY)). cbv zeta. intros extra.
  generalize (sign_recovers _ (x DIGEST) extra Key). generalize (sign (x SLOT_KEY) (x DIGEST) extra).
  intros signed Recovers Signed Same%(only_signature _ _ _ _ _ Signs Signed).
  destruct signed as [[]|]; [|discriminate Same]. injection Same as <- <- <-. exact Recovers.
Qed.

Lemma repeats command with_entropy x : result_count command = 3%nat ->
  RomChecked.follows command (fun B => sign_program B with_entropy) = true -> confirmed core command x.
Proof.
  unfold core. generalize MicrocodeRom.rows TableRom.rows RegisterRam.rows.
  intros rom table registers Count Checked.
  apply (checked_is_unchecked _ _ with_entropy); [apply Units.kernels_correct|exact Count|exact Checked].
Qed.

Lemma checked_signatures command (x : operands) : signs command = true ->
  exists e, (forall before, run_once core command x before = Some e)
    /\ (forall before between, run_twice core command x before between = Some e)
    /\ reported e <> FAULT
    /\ (is_scalar (x SLOT_KEY) = true ->
        let extra := if command =? SIGN then [] else digits 8 32 (x ENTROPY) in
        answer_of e = signature_answer (sign (x SLOT_KEY) (x DIGEST) extra)).
Proof.
  intros Signs. assert (Confirmed : confirmed core command x).
  { destruct (signs_cases _ Signs) as [-> | ->].
    - exact (repeats SIGN false x eq_refl RomChecked.sign).
    - exact (repeats SIGN_WITH_ENTROPY true x eq_refl RomChecked.sign_with_entropy). }
  destruct Confirmed as (e & Once & Twice & Fine). exists e.
  refine (conj Once (conj Twice (conj Fine _))). intros Key.
  exact (signature_run _ _ _ _ blank _ Signs (either_signature command x Signs Key) (Once blank)).
Qed.
