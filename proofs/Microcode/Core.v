(** The memories follow the reference programs, and those compute the specification. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Curve.Schemes Microcode.Keys Microcode.Operations Microcode.Schedule Microcode.Signing Microcode.Table.
From K1 Require Import Microcode.Verifying Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers Spec.Sha256.
From K1 Require Import Curve.Recovering Microcode.Doubts Microcode.Loading Microcode.Repeating Microcode.Runs.
From K1 Require Import Microcode.Following Spec.Checked Spec.History Spec.Recovery Spec.Slots.
From K1 Require Microcode.RomChecked Microcode.RomConfirmed Microcode.TableChecked Microcode.Units.
From Extracted Require Import Kernels.
From Extracted Require MicrocodeRom RegisterRam TableRom.
Import ListNotations.
Local Open Scope Z_scope.

Definition core := assemble MicrocodeRom.rows TableRom.rows RegisterRam.rows
                            k1_multiplier k1_adder k1_inv_start k1_inv_step k1_inv_read k1_inv_read_cells.

Lemma table_is_right : table_correct (table core).
Proof. exact (check_table_sound _ TableChecked.every_point). Qed.

Lemma by_reference command reference : follows command reference = true -> forall (x : operands) expected,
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
  - exact (by_reference _ _ RomChecked.sign x _ (fun B V => sign_correct x table_is_right false false Key)).
  - exact (by_reference _ _ RomChecked.sign_with_entropy x _ (fun B V => sign_correct x table_is_right false true Key)).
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
  answers core VERIFY x (Ok []) /\ (low_s = true -> answers core VERIFY_LOW_S x (Ok [])).
Proof.
  intros Key Signed Q Hr Hs. destruct (sign_verifies _ _ _ _ Key Signed) as [Valid Low].
  clear Signed. rewrite <- Q, <- Hr, <- Hs in Valid. rewrite <- Hs in Low. generalize (verifies x). rewrite Valid.
  intros [Plain Strict]. split; [exact Plain|]. intros IsLow%Low%Z.leb_le. rewrite IsLow in Strict. exact Strict.
Qed.

Lemma exchanges (x : operands) : is_scalar (x SLOT_KEY) = true ->
  answers core EXCHANGE x (secret_answer (exchange (x SLOT_KEY) (peer x))).
Proof. intros Key. exact (by_reference _ _ RomChecked.exchange x _ (fun B V => exchange_correct x Key)). Qed.

Lemma is_proper signed : signature_answer signed <> Refused 0.
Proof. now destruct signed as [[]|]. Qed.

Lemma either_signature command (x : operands) : is_among [SIGN; SIGN_WITH_ENTROPY] command = true -> is_scalar (x SLOT_KEY) = true ->
  let extra := if command =? SIGN then [] else digits 8 32 (x ENTROPY) in
  answers core command x (signature_answer (sign (x SLOT_KEY) (x DIGEST) extra)).
Proof.
  intros [<-|[<-|[]]]%among_cases [Plain WithEntropy]%signatures.
  - change (SIGN =? SIGN) with true. exact Plain.
  - change (SIGN_WITH_ENTROPY =? SIGN) with false. exact WithEntropy.
Qed.

Lemma recovery command (x : operands) r s id : is_among [SIGN; SIGN_WITH_ENTROPY] command = true -> is_scalar (x SLOT_KEY) = true ->
  answers core command x (Ok [r; s; id]) -> recover (x DIGEST) r s id = Some (public_key (x SLOT_KEY)).
Proof.
  intros Signs Key. generalize (either_signature command x Signs Key).
  generalize (if command =? SIGN then [] else digits 8 32 (x ENTROPY)). cbv zeta. intros extra.
  generalize (sign_recovers _ (x DIGEST) extra Key). generalize (sign (x SLOT_KEY) (x DIGEST) extra).
  intros signed Recovers Signed Same%(only_answer _ _ _ _ _ (is_proper _) Signed).
  destruct signed as [[]|]; [|discriminate Same]. injection Same as <- <- <-. exact Recovers.
Qed.

Lemma by_doubt command reference doubt : follows_checked command reference doubt = true -> forall (x : operands) expected,
  expected <> Refused 0 ->
  (forall B (V : faithful B core x), value (doubt B) = 0 /\ value (status (reference B)) <> FAULT
                                     /\ (is_scalar (x SLOT_KEY) = true -> describes (reference B) expected)) ->
  confirms core command x expected.
Proof.
  unfold core. generalize MicrocodeRom.rows TableRom.rows RegisterRam.rows. intros rom table registers Checked x expected.
  apply check_checked_sound; [apply Units.kernels_correct|exact Checked].
Qed.

Lemma one_demand `{V : faithful} code condition : fits code -> code <> FAULT -> value (demand code (constant 0) condition) <> FAULT.
Proof. intros. apply demand_is_no_fault; [assumption..|]. now rewrite constant_value. Qed.

Lemma no_fault_reported `{V : faithful} second with_entropy : value (status (sign_program B second with_entropy)) <> FAULT.
Proof.
  unfold sign_program. generalize (Nonce.nonce second (input SLOT_KEY) (reduce true (input DIGEST))
                                               (if with_entropy then Some (input ENTROPY) else None)).
  intros k. cbv beta zeta iota delta [signed_with released status].
  apply demand_is_no_fault; [easy..|]. now apply one_demand.
Qed.

Lemma any_checked_signature command second with_entropy (x : operands) :
  follows_checked command (fun B => sign_program B second with_entropy) (fun B => sign_doubt B second with_entropy) = true ->
  confirms core command x (signature_answer ((if second then sign_again else sign) (x SLOT_KEY) (x DIGEST)
                                                                                   (if with_entropy then digits 8 32 (x ENTROPY) else []))).
Proof.
  intros Checked. apply (by_doubt _ _ _ Checked _ _ (is_proper _)). intros B V.
  exact (conj (sign_doubt_value x _ _ table_is_right) (conj (no_fault_reported _ _) (sign_correct x table_is_right second with_entropy))).
Qed.

Lemma checked_signatures (x : operands) :
  confirms core SIGN x (signature_answer (sign (x SLOT_KEY) (x DIGEST) []))
  /\ confirms core SIGN_WITH_ENTROPY x (signature_answer (sign (x SLOT_KEY) (x DIGEST) (digits 8 32 (x ENTROPY)))).
Proof.
  exact (conj (any_checked_signature _ false false x RomConfirmed.sign) (any_checked_signature _ false true x RomConfirmed.sign_with_entropy)).
Qed.

Lemma checked_public_key (x : operands) Qx Qy : public_key (x SLOT_KEY) = Affine Qx Qy -> confirms core PUBLIC_KEY x (Ok [Qx; Qy]).
Proof.
  intros Q. apply (by_doubt _ _ _ RomConfirmed.public_key); [discriminate|]. intros B V.
  refine (conj (point_doubt_value x _ table_is_right) (conj _ (fun Key => public_key_correct x Qx Qy table_is_right Key Q))).
  change (value (constant 0) <> FAULT). now rewrite constant_value.
Qed.

Lemma checked_exchanges (x : operands) : is_scalar (x SLOT_KEY) = true ->
  confirms core EXCHANGE x (secret_answer (exchange (x SLOT_KEY) (peer x))).
Proof.
  intros Key. apply (by_doubt _ _ _ RomConfirmed.exchange); [generalize (exchange (x SLOT_KEY) (peer x)); now intros []|]. intros B V.
  refine (conj (exchange_doubt_value x Key) (conj _ (exchange_correct x))). now apply one_demand.
Qed.

Definition common_commands := [LOAD_KEY; ERASE_KEY; PUBLIC_KEY; SIGN; SIGN_WITH_ENTROPY; VERIFY; VERIFY_LOW_S; EXCHANGE].

Lemma common_commands_end : Forall (ends_well core) common_commands.
Proof.
  repeat apply Forall_cons; [intros x Runs Key..|constructor].
  - exact (with_no_key _ LOAD_KEY _ _ eq_refl (proj1 (keys x))).
  - discriminate Runs.
  - destruct (proj2 (keys x) (Key eq_refl)) as (Qx & Qy & Q & Answer).
    exact (with_no_child _ PUBLIC_KEY _ _ eq_refl Answer (checked_public_key x _ _ Q)).
  - exact (with_no_child _ SIGN _ _ eq_refl (proj1 (signatures x (Key eq_refl))) (proj1 (checked_signatures x))).
  - exact (with_no_child _ SIGN_WITH_ENTROPY _ _ eq_refl (proj2 (signatures x (Key eq_refl))) (proj2 (checked_signatures x))).
  - exact (with_no_key _ VERIFY _ _ eq_refl (proj1 (verifies x))).
  - exact (with_no_key _ VERIFY_LOW_S _ _ eq_refl (proj2 (verifies x))).
  - exact (with_no_child _ EXCHANGE _ _ eq_refl (exchanges x (Key eq_refl)) (checked_exchanges x (Key eq_refl))).
Qed.
